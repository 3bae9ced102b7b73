#include "models/base/method.h"
#include "models/base/order.h"
#include "models/numerics/linalg.h"

#include <math.h>

enum { CENTRE, SPREAD };

static const Param params[] = {
    {"method", PARAM_TEXT,
     "After centring, `standard` divides by the standard deviation, `pareto` by its root and `centre` by nothing. "
     "`robust` "
     "uses the median and the interquartile range, and `min-max` maps the training range onto 0 to 1.",
     "\"standard\"", .choices = "standard pareto centre robust min-max"},
    {0},
};

static void measure_quantiles(void *context, size_t column, double *values, size_t n)
{
    const Stage *stage = context;
    bool robust = g_str_equal(json_get_text(stage->params, "method"), "robust");
    double low = quantile_in_place(values, n, robust ? 0.25 : 0);
    double high = quantile_in_place(values, n, robust ? 0.75 : 1);
    stage->state[CENTRE]->data[column] = robust ? quantile_in_place(values, n, 0.5) : low;
    stage->state[SPREAD]->data[column] = high - low > 1e-12 * fabs(high) ? high - low : 1;
}

static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    const char *method = json_get_text(stage->params, "method");
    if (g_str_equal(method, "robust") || g_str_equal(method, "min-max")) {
        stage->state[CENTRE] = matrix_new(1, stage->in->width);
        stage->state[SPREAD] = matrix_new(1, stage->in->width);
        cohort_each_column(training, measure_quantiles, stage);
        return true;
    }
    g_autoptr(Matrix) rows = cohort_stack(training);
    Matrix *spread = stage->state[SPREAD] = standardise_columns(rows, &stage->state[CENTRE]);
    if (!g_str_equal(method, "standard"))
        for (size_t j = 0; j < spread->cols; j++)
            spread->data[j] = g_str_equal(method, "pareto") ? sqrt(spread->data[j]) : 1;
    return true;
}

static void apply(const Stage *stage, Row *row)
{
    const double *centre = stage->state[CENTRE]->data;
    const double *spread = stage->state[SPREAD]->data;
    for (size_t j = 0; j < stage->in->width; j++)
        row->out[j] = (row->in[j] - centre[j]) / spread[j];
}

const Method scale_step = {
    .name = "scale",
    .summary = "Centre and scale each column by the training rows.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_VALUES,
    .keeps_layout = true,
    .arrays = {{.name = "centre", .shape = "1i"}, {.name = "spread", .shape = "1i"}},
    .fit = fit,
    .apply = apply,
    .trace = trace_by_name,
};
