#include "models/stats/confusion.h"

#include "models/base/order.h"
#include "models/stats/distributions.h"

#include <math.h>

enum { GRID = 80 }; /* quantiles of each posterior */

static double sensitivity(Confusion c)
{
    return c.tp / (c.tp + c.fn);
}

static double specificity(Confusion c)
{
    return c.tn / (c.tn + c.fp);
}

static double balanced_accuracy(Confusion c)
{
    return (sensitivity(c) + specificity(c)) / 2;
}

static double f1(Confusion c)
{
    return 2 * c.tp / (2 * c.tp + c.fn + c.fp);
}

static double f2(Confusion c)
{
    return 5 * c.tp / (5 * c.tp + 4 * c.fn + c.fp);
}

static double matthews(Confusion c)
{
    return (c.tp * c.tn - c.fp * c.fn) / sqrt((c.tp + c.fp) * (c.tp + c.fn) * (c.tn + c.fp) * (c.tn + c.fn));
}

static double youden(Confusion c)
{
    return sensitivity(c) + specificity(c) - 1;
}

static double positive_likelihood_ratio(Confusion c)
{
    return sensitivity(c) / (1 - specificity(c));
}

static double negative_likelihood_ratio(Confusion c)
{
    return (1 - sensitivity(c)) / specificity(c);
}

static double test_effectiveness(Confusion c)
{
    return sqrt(3) / G_PI * log(c.tp * c.tn / (c.fn * c.fp));
}

static const struct {
    const char *name;
    double (*of)(Confusion counts);
} derived[] = {
    {"balanced_accuracy", balanced_accuracy},
    {"f1", f1},
    {"f2", f2},
    {"mcc", matthews},
    {"youden", youden},
    {"lr_positive", positive_likelihood_ratio},
    {"lr_negative", negative_likelihood_ratio},
    {"test_effectiveness", test_effectiveness},
};

json_t *estimate_describe(double value, double low, double high)
{
    return json_pack("{so so so}", "value", json_figure(value), "low", json_figure(low), "high", json_figure(high));
}

json_t *proportion_describe(double hits, double trials)
{
    double square = Z_95 * Z_95;
    double centre = (hits + square / 2) / (trials + square);
    double reach = Z_95 * sqrt(hits * (trials - hits) / trials + square / 4) / (trials + square);
    if (trials == 0)
        return estimate_describe(NAN, NAN, NAN);
    return estimate_describe(hits / trials, hits == 0 ? 0 : centre - reach, hits == trials ? 1 : centre + reach);
}

/* The matrices, with the same class sizes, at a grid of equally likely sensitivities and specificities. */
static Confusion *plausible_matrices(Confusion c)
{
    Confusion *matrices = g_new(Confusion, (size_t)GRID * GRID);
    for (size_t i = 0; i < GRID; i++) {
        double level = ((double)i + 0.5) / GRID;
        double tp = (c.tp + c.fn) * beta_quantile(level, c.tp + 0.5, c.fn + 0.5);
        double tn = (c.tn + c.fp) * beta_quantile(level, c.tn + 0.5, c.fp + 0.5);
        for (size_t j = 0; j < GRID; j++) {
            matrices[i * GRID + j].tp = tp;
            matrices[i * GRID + j].fn = c.tp + c.fn - tp;
            matrices[j * GRID + i].tn = tn;
            matrices[j * GRID + i].fp = c.tn + c.fp - tn;
        }
    }
    return matrices;
}

static json_t *derived_describe(double (*figure)(Confusion), Confusion counts, const Confusion *plausible)
{
    double value = figure(counts);
    if (!plausible || isnan(value))
        return estimate_describe(value, NAN, NAN);
    size_t n = (size_t)GRID * GRID;
    g_autofree double *values = g_new(double, n);
    for (size_t i = 0; i < n; i++)
        values[i] = figure(plausible[i]);
    double low = quantile_in_place(values, n, 0.025);
    return estimate_describe(value, fmin(low, value), fmax(quantile_in_place(values, n, 0.975), value));
}

json_t *confusion_describe(Confusion c)
{
    json_t *figures = json_pack(
        "{s{sI sI sI sI} so so so so so}", "confusion", "tp", (json_int_t)c.tp, "fn", (json_int_t)c.fn, "fp",
        (json_int_t)c.fp, "tn", (json_int_t)c.tn, "sensitivity", proportion_describe(c.tp, c.tp + c.fn), "specificity",
        proportion_describe(c.tn, c.tn + c.fp), "accuracy", proportion_describe(c.tp + c.tn, c.tp + c.fn + c.fp + c.tn),
        "ppv", proportion_describe(c.tp, c.tp + c.fp), "npv", proportion_describe(c.tn, c.tn + c.fn));
    g_autofree Confusion *plausible = c.tp + c.fn > 0 && c.tn + c.fp > 0 ? plausible_matrices(c) : NULL;
    for (size_t f = 0; f < G_N_ELEMENTS(derived); f++)
        json_object_set_new(figures, derived[f].name, derived_describe(derived[f].of, c, plausible));
    return figures;
}
