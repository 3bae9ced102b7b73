#include "models/service/synthetic.h"

#include <math.h>

typedef struct {
    double centre, half_width, height;
    double shift; /* in cases, in standard deviations between subjects */
} Band;

static const Band plasma_bands[] = {
    {3290, 130, 0.40, 0}, {3060, 30, 0.06, 0},   {3010, 9, 0.015, 0.6}, {2960, 14, 0.11, 0},   {2925, 15, 0.15, 0.7},
    {2870, 10, 0.05, 0},  {2852, 9, 0.08, 1.2},  {1740, 10, 0.04, 0.9}, {1652, 26, 0.90, -1},  {1545, 25, 0.66, 0},
    {1515, 8, 0.08, 0},   {1455, 16, 0.21, 0.9}, {1400, 18, 0.25, 0},   {1315, 20, 0.12, 0.5}, {1240, 24, 0.15, 0},
    {1165, 12, 0.06, 0},  {1080, 28, 0.13, 0},
};

enum { N_BANDS = G_N_ELEMENTS(plasma_bands), FIRST_WAVENUMBER = 3600, LAST_WAVENUMBER = 800, WAVENUMBER_STEP = 4 };

static void append_spectrum(GString *table, double effect, Random person, Random run)
{
    double heights[N_BANDS];
    double thickness = exp(0.08 * random_normal(&run));
    for (size_t b = 0; b < N_BANDS; b++)
        heights[b] =
            thickness * plasma_bands[b].height *
            (1 + 0.05 * (random_normal(&person) + effect * plasma_bands[b].shift) + 0.008 * random_normal(&run));
    double offset = 0.03 + 0.01 * random_normal(&run);
    double tilt = 3e-6 * random_normal(&run);
    for (int wavenumber = FIRST_WAVENUMBER; wavenumber >= LAST_WAVENUMBER; wavenumber -= WAVENUMBER_STEP) {
        double value = offset + tilt * wavenumber + 3e-4 * random_normal(&run);
        for (size_t b = 0; b < N_BANDS; b++) {
            double distance = (wavenumber - plasma_bands[b].centre) / plasma_bands[b].half_width;
            value += fabs(distance) < 6 ? heights[b] * exp2(-distance * distance) : 0;
        }
        g_string_append_printf(table, ",%.5f", value);
    }
    g_string_append_c(table, '\n');
}

GPtrArray *synthetic_spectra(Synthesis synthesis)
{
    GString *table = g_string_new(synthetic_header(synthesis));
    for (int wavenumber = FIRST_WAVENUMBER; wavenumber >= LAST_WAVENUMBER; wavenumber -= WAVENUMBER_STEP)
        g_string_append_printf(table, ",%d", wavenumber);
    g_string_append_c(table, '\n');
    for (size_t i = 0; i < synthetic_count(synthesis); i++) {
        Draw draw = synthetic_describe(synthesis, i, table);
        append_spectrum(table, draw.effect, draw.person, draw.run);
    }
    return synthetic_file("spectra.csv", table);
}
