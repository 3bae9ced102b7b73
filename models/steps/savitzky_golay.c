/* Savitzky and Golay (1964). Each window's polynomial is fitted at the true positions, so uneven axes are right,
 * and derivatives are per unit of the axis. The end points use the first and last whole window. */
#include "models/numerics/linalg.h"
#include "models/steps/regions.h"

#include <math.h>

static const Param params[] = {
    {"window", PARAM_INTEGER, "Points in each fit; odd.", "9", .low = 3, .high = 301},
    {"order", PARAM_INTEGER, "The degree of the polynomial.", "2", .low = 0, .high = 8},
    {"derivative", PARAM_INTEGER, "0 smooths; 1 and up differentiate.", "0", .low = 0, .high = 4},
    {0},
};

/* A row of weights for each point. */
static void *make_weights(const Stage *stage, Region region, GError **error)
{
    size_t window = json_get_count(stage->params, "window");
    size_t order = json_get_count(stage->params, "order");
    size_t derivative = json_get_count(stage->params, "derivative");
    g_autoptr(Matrix) weights = matrix_new(region.n, window);
    for (size_t i = 0; i < region.n; i++) {
        const double *at = region.at + window_start(i, window, region.n);
        double reach = (at[window - 1] - at[0]) / 2;
        g_autoptr(Matrix) basis = polynomial_basis(at, window, order, region.at[i], reach);
        g_autoptr(Matrix) solved = least_squares_weights(basis, error);
        if (!solved)
            return NULL;
        add_scaled(matrix_row(weights, i), tgamma((double)derivative + 1) / pow(reach, (double)derivative),
                   matrix_row(solved, derivative), window);
    }
    return g_steal_pointer(&weights);
}

static bool prepare(Stage *stage, GError **error)
{
    size_t window = json_get_count(stage->params, "window");
    size_t order = json_get_count(stage->params, "order");
    if (window % 2 == 0 || order >= window || json_get_count(stage->params, "derivative") > order)
        return fail(error, ERROR_INVALID, "`window` must be odd and above `order`, and `derivative` at most `order`");
    return regions_require(stage, window, error) &&
           regions_prepare(stage, make_weights, (GDestroyNotify)matrix_free, error);
}

static const char *filter(const Stage *stage, Region region)
{
    const Matrix *weights = region_table(stage, region);
    for (size_t i = 0; i < region.n; i++)
        region.out[i] =
            dot(matrix_row(weights, i), region.in + window_start(i, weights->cols, region.n), weights->cols);
    return NULL;
}

static void apply(const Stage *stage, Row *row)
{
    regions_apply(stage, row, filter);
}

const Method savitzky_golay_step = {
    .name = "savitzky-golay",
    .summary = "Smooth or differentiate with a moving polynomial.",
    .params = params,
    .accepts = LAYOUT_SPECTRUM,
    .prepare = prepare,
    .apply = apply,
};
