#include "models/steps/selection.h"

#include <math.h>

static const Param params[] = {
    {"share", PARAM_NUMBER, "Drops the features that more than this share of the training rows lack.", "0.2", .low = 0,
     .high = 0.99},
    {0},
};

static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    Matrix *marks = stage->state[SELECTION_KEPT] = cohort_missing_shares(training);
    double most = json_get_number(stage->params, "share") + 1e-9;
    for (size_t j = 0; j < marks->cols; j++)
        marks->data[j] = marks->data[j] <= most;
    return true;
}

const Method missing_filter_step = {
    .name = "missing-filter",
    .summary = "Drop the features that are too often missing.",
    .params = params,
    .accepts = LAYOUT_FEATURES,
    .learns = LEARNS_FROM_VALUES,
    .takes_missing = true,
    .arrays = {SELECTION_ARRAY},
    .fit = fit,
    .prepare = selection_prepare,
    .apply = selection_apply,
    .trace = trace_by_name,
    .describe = selection_describe,
};
