/* Missing values get the training mean or median of their column. */
#include "models/base/method.h"
#include "models/base/order.h"

#include <math.h>

enum { MEAN };

static const Param params[] = {{"method", PARAM_TEXT, "Which average.", "\"mean\"", .choices = "mean median"}, {0}};

static void take_median(void *medians, size_t column, double *values, size_t n)
{
    size_t present = 0;
    for (size_t i = 0; i < n; i++)
        if (!isnan(values[i]))
            values[present++] = values[i];
    ((Matrix *)medians)->data[column] = present ? quantile_in_place(values, present, 0.5) : 0;
}

static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    stage->state[MEAN] = cohort_mean(training);
    if (g_strcmp0(json_get_text(stage->params, "method"), "median") == 0)
        cohort_each_column(training, take_median, stage->state[MEAN]);
    return true;
}

static bool name_cells(Stage *stage, GError **error UNUSED)
{
    stage->out = layout_pick(stage->in, NULL, stage->in->width);
    return true;
}

static void apply(const Stage *stage, Row *row)
{
    for (size_t j = 0; j < stage->in->width; j++)
        row->out[j] = isnan(row->in[j]) ? stage->state[MEAN]->data[j] : row->in[j];
}

const Method impute_step = {
    .name = "impute",
    .summary = "Fill each missing value with the training mean or median of its column.",
    .params = params,
    .accepts = LAYOUT_FEATURES | LAYOUT_EEM,
    .learns = LEARNS_FROM_VALUES,
    .keeps_layout = true,
    .takes_missing = true,
    .arrays = {{.name = "mean", .shape = "1i"}},
    .fit = fit,
    .apply = apply,
    .trace = trace_by_name,
};

const Method unfold_step = {
    .name = "unfold",
    .summary =
        "Make each cell of an EEM a feature, so that any learner can follow. Missing cells get the training mean.",
    .accepts = LAYOUT_EEM,
    .obscures = true,
    .learns = LEARNS_FROM_VALUES,
    .takes_missing = true,
    .arrays = {{.name = "mean", .shape = "1i"}},
    .fit = fit,
    .prepare = name_cells,
    .apply = apply,
};
