#include "models/service/synthetic.h"

#include <math.h>

typedef struct {
    double excitation, emission, width, height;
    double shift; /* in cases, in standard deviations between subjects */
} Fluorophore;

static const Fluorophore fluorophores[] = {
    {280, 345, 24, 80, 0},   {260, 465, 34, 25, -1.3}, {335, 410, 26, 35, -1.1},
    {300, 380, 20, 30, 0.9}, {350, 470, 30, 25, 0},    {315, 530, 36, 15, 0},
};

enum { N_FLUOROPHORES = G_N_ELEMENTS(fluorophores) };

static double bell(double x, double centre, double width)
{
    return exp(-0.5 * pow((x - centre) / width, 2));
}

static double intensity(double excitation, double emission, const double *amounts, double turbidity)
{
    double value = turbidity * (400 * bell(emission, excitation, 3) + 90 * bell(emission, 2 * excitation, 3)) +
                   12 * bell(emission, 1 / (1 / excitation - 3400e-7), 3);
    for (size_t f = 0; f < N_FLUOROPHORES && emission > excitation; f++)
        value += amounts[f] * bell(excitation, fluorophores[f].excitation, 19) *
                 bell(emission, fluorophores[f].emission, fluorophores[f].width);
    return value;
}

GPtrArray *synthetic_eems(Synthesis synthesis)
{
    GString *table = g_string_append(g_string_new(synthetic_header(synthesis)), ",excitation,emission,value\n");
    for (size_t i = 0; i < synthetic_count(synthesis); i++) {
        g_autoptr(GString) description = g_string_new(NULL);
        Draw draw = synthetic_describe(synthesis, i, description);
        double amounts[N_FLUOROPHORES];
        for (size_t f = 0; f < N_FLUOROPHORES; f++)
            amounts[f] = fluorophores[f].height *
                         exp(0.25 * (random_normal(&draw.person) + draw.effect * fluorophores[f].shift));
        double turbidity = exp(0.3 * random_normal(&draw.run));
        for (int excitation = 250; excitation <= 350; excitation += 10)
            for (int emission = 300; emission <= 600; emission += 5)
                g_string_append_printf(table, "%s,%d,%d,%.2f\n", description->str, excitation, emission,
                                       intensity(excitation, emission, amounts, turbidity) +
                                           0.3 * random_normal(&draw.run));
    }
    return synthetic_file("eems.csv", table);
}
