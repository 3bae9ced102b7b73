/* Asymmetric least squares (Eilers and Boelens 2005): a Whittaker smoother that gives the points above it little
 * weight. Each pass solves a system with five diagonals in O(n). */
#include "models/steps/regions.h"

#include <lapacke.h>

enum { DIAGONALS = 3 }; /* the main one and two below it */

static const Param params[] = {
    {"smoothness", PARAM_NUMBER, "The penalty on second differences, lambda.", "100000.0", .low = 1e-3, .high = 1e12},
    {"asymmetry", PARAM_NUMBER, "The weight of points above the baseline, p.", "0.01", .low = 1e-6, .high = 0.5},
    {"iterations", PARAM_INTEGER, "The most passes that are made.", "10", .low = 1, .high = 100},
    {0},
};

/* lambda D'D in LAPACK's lower band storage. */
static void *make_penalty(const Stage *stage, Region region, GError **error UNUSED)
{
    static const double difference[DIAGONALS] = {1, -2, 1};
    double smoothness = json_get_number(stage->params, "smoothness");
    Matrix *band = matrix_new(region.n, DIAGONALS);
    for (size_t i = 0; i + 2 < region.n; i++)
        for (size_t a = 0; a < DIAGONALS; a++)
            for (size_t b = a; b < DIAGONALS; b++)
                matrix_row(band, i + a)[b - a] += smoothness * difference[a] * difference[b];
    return band;
}

static bool prepare(Stage *stage, GError **error)
{
    return regions_require(stage, 4, error) && regions_prepare(stage, make_penalty, (GDestroyNotify)matrix_free, error);
}

static bool smooth(const Matrix *penalty, Region region, const double *weights, double *baseline)
{
    g_autoptr(Matrix) band = matrix_from(penalty->data, region.n, DIAGONALS);
    for (size_t i = 0; i < region.n; i++) {
        matrix_row(band, i)[0] += weights[i];
        baseline[i] = weights[i] * region.in[i];
    }
    int n = (int)region.n;
    return LAPACKE_dpbsv_work(LAPACK_COL_MAJOR, 'L', n, DIAGONALS - 1, 1, band->data, DIAGONALS, baseline, n) == 0;
}

static const char *subtract_baseline(const Stage *stage, Region region)
{
    double asymmetry = json_get_number(stage->params, "asymmetry");
    g_autofree double *weights = g_new(double, region.n);
    for (size_t i = 0; i < region.n; i++)
        weights[i] = 1;
    double *baseline = region.out;
    bool moved = true;
    for (size_t left = json_get_count(stage->params, "iterations"); left > 0 && moved; left--) {
        if (!smooth(region_table(stage, region), region, weights, baseline))
            return "its baseline cannot be solved; lower `smoothness`";
        moved = false;
        for (size_t i = 0; i < region.n; i++) {
            double weight = region.in[i] > baseline[i] ? asymmetry : 1 - asymmetry;
            moved |= weight != weights[i];
            weights[i] = weight;
        }
    }
    for (size_t i = 0; i < region.n; i++)
        region.out[i] = region.in[i] - baseline[i];
    return NULL;
}

static void apply(const Stage *stage, Row *row)
{
    regions_apply(stage, row, subtract_baseline);
}

const Method als_baseline_step = {
    .name = "als-baseline",
    .summary = "Subtract a smooth baseline found by asymmetric least squares.",
    .params = params,
    .accepts = LAYOUT_SPECTRUM,
    .prepare = prepare,
    .apply = apply,
};
