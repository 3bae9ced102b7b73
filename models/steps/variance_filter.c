#include "models/numerics/linalg.h"
#include "models/steps/selection.h"

static const Param params[] = {
    {"above", PARAM_NUMBER, "Keeps the features whose training variance is above this.", "0.0", .low = 0, .high = 1e30},
    {"top", PARAM_INTEGER, "Of those, keeps at most this many of the most variable.", "1000000", .low = 1, .high = 1e6},
    {0},
};

static void measure(void *variances, size_t column, double *values, size_t n)
{
    double variance = scatter_of(values, n) / (double)n;
    ((Matrix *)variances)->data[column] = variance > 1e-24 * values[0] * values[0] ? variance : 0;
}

static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    g_autoptr(Matrix) variances = matrix_new(1, stage->in->width);
    cohort_each_column(training, measure, variances);
    double least = json_get_number(stage->params, "above");
    size_t above = 0;
    for (size_t j = 0; j < variances->cols; j++)
        above += variances->data[j] > least;
    stage->state[SELECTION_KEPT] = selection_of_highest(variances, MIN(above, json_get_count(stage->params, "top")));
    return true;
}

const Method variance_filter_step = {
    .name = "variance-filter",
    .summary = "Drop the features that vary least.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_VALUES,
    .selects = true,
    .arrays = {SELECTION_ARRAY},
    .fit = fit,
    .prepare = selection_prepare,
    .apply = selection_apply,
    .trace = trace_by_name,
    .describe = selection_describe,
};
