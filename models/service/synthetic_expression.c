#include "models/service/synthetic.h"

enum { GENES = 1000, AFFECTED = 40 };

GPtrArray *synthetic_expression(Synthesis synthesis)
{
    GString *table = g_string_new(synthetic_header(synthesis));
    for (int gene = 1; gene <= GENES; gene++)
        g_string_append_printf(table, ",SYN%04d", gene);
    for (size_t i = 0; i < synthetic_count(synthesis); i++) {
        Draw draw = synthetic_describe(synthesis, i, g_string_append_c(table, '\n'));
        Random platform = random_seeded(0);
        double brightness = 0.2 * random_normal(&draw.run);
        for (int gene = 0; gene < GENES; gene++) {
            double level = 8 + 1.8 * random_normal(&platform);
            double change = gene >= AFFECTED ? 0 : gene % 2 ? draw.effect : -draw.effect;
            g_string_append_printf(table, ",%.3f",
                                   level + brightness + 0.4 * (random_normal(&draw.person) + 0.7 * change) +
                                       0.05 * random_normal(&draw.run));
        }
    }
    return synthetic_file("expression.csv", g_string_append_c(table, '\n'));
}
