#include "models/service/synthetic.h"

#include <math.h>

/* The study's eight peptides lend their names to the markers, so that every recipe can be tried. */
static const char *const markers[] = {"ADQDTIR",  "AQALEQAK",    "ELQAAQAR", "EPVAGDAVPGPK",
                                      "IASNTQSR", "LGADMEDVCGR", "VVSSIEQK", "YDNSLK"};
enum { N_MARKERS = G_N_ELEMENTS(markers), PEPTIDES = 40 };

GPtrArray *synthetic_panels(Synthesis synthesis)
{
    GString *table = g_string_new(synthetic_header(synthesis));
    for (int j = 0; j < PEPTIDES; j++)
        if (j < N_MARKERS)
            g_string_append_printf(table, ",%s", markers[j]);
        else
            g_string_append_printf(table, ",SYN%02d", j + 1);
    for (size_t i = 0; i < synthetic_count(synthesis); i++) {
        Draw draw = synthetic_describe(synthesis, i, g_string_append_c(table, '\n'));
        double progress = fmin(3 * draw.effect, 4) + (draw.effect > 1 ? 0 : 0.8 * random_normal(&draw.person));
        for (int j = 0; j < PEPTIDES; j++) {
            int cluster = j / 2;
            double change = j < N_MARKERS && progress > cluster + 0.5 ? (j % 2 ? -2.2 : 2.2) : 0;
            g_string_append_printf(table, ",%.3f",
                                   12 + change + random_normal(&draw.person) + 0.1 * random_normal(&draw.run));
        }
    }
    return synthetic_file("panel.csv", g_string_append_c(table, '\n'));
}
