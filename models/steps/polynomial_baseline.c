/* The modified polynomial fit of Lieber and Mahadevan-Jansen (2003): fit, cut the spectrum down to the fit, repeat. */
#include "models/numerics/linalg.h"
#include "models/steps/regions.h"

static const Param params[] = {
    {"degree", PARAM_INTEGER, "The degree of the polynomial.", "3", .low = 0, .high = 12},
    {"iterations", PARAM_INTEGER, "How many fits are made; 1 is plain detrending.", "50", .low = 1, .high = 1000},
    {0},
};

typedef struct {
    Matrix *basis, *weights;
} Polynomial;

static void polynomial_free(void *table)
{
    Polynomial *polynomial = table;
    matrix_free(polynomial->basis);
    matrix_free(polynomial->weights);
    g_free(polynomial);
}

static void *make_polynomial(const Stage *stage, Region region, GError **error)
{
    double reach = (region.at[region.n - 1] - region.at[0]) / 2;
    g_autoptr(Matrix) basis =
        polynomial_basis(region.at, region.n, json_get_count(stage->params, "degree"), region.at[0] + reach, reach);
    Matrix *weights = least_squares_weights(basis, error);
    return weights ? g_memdup2(&(Polynomial){g_steal_pointer(&basis), weights}, sizeof(Polynomial)) : NULL;
}

static bool prepare(Stage *stage, GError **error)
{
    return regions_require(stage, json_get_count(stage->params, "degree") + 2, error) &&
           regions_prepare(stage, make_polynomial, polynomial_free, error);
}

static const char *subtract_baseline(const Stage *stage, Region region)
{
    const Polynomial *polynomial = region_table(stage, region);
    g_autofree double *clipped = g_memdup2(region.in, region.n * sizeof *clipped);
    double *baseline = region.out;
    for (size_t left = json_get_count(stage->params, "iterations"); left > 0; left--) {
        memset(baseline, 0, region.n * sizeof *baseline);
        for (size_t d = 0; d < polynomial->basis->rows; d++)
            add_scaled(baseline, dot(matrix_row(polynomial->weights, d), clipped, region.n),
                       matrix_row(polynomial->basis, d), region.n);
        for (size_t i = 0; i < region.n; i++)
            clipped[i] = MIN(clipped[i], baseline[i]);
    }
    for (size_t i = 0; i < region.n; i++)
        region.out[i] = region.in[i] - baseline[i];
    return NULL;
}

static void apply(const Stage *stage, Row *row)
{
    regions_apply(stage, row, subtract_baseline);
}

const Method polynomial_baseline_step = {
    .name = "polynomial-baseline",
    .summary = "Subtract a polynomial that is refitted until it runs under the bands.",
    .params = params,
    .accepts = LAYOUT_SPECTRUM,
    .prepare = prepare,
    .apply = apply,
};
