#include "models/steps/selection.h"

#include <math.h>

static const Param params[] = {
    {"cpm", PARAM_NUMBER, "A gene is expressed in a sample from this many counts per million.", "1.0", .low = 1e-6,
     .high = 1e6},
    {"share", PARAM_NUMBER, "It is kept if it is expressed in this share of the training samples.", "0.1", .low = 0,
     .high = 1},
    {0},
};

/* In a shallow library even a count of zero is above one per million, so the lowest value never counts. */
static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    size_t width = stage->in->width;
    Matrix *marks = stage->state[SELECTION_KEPT] = matrix_filled(1, width, stage->in->scale != SCALE_LOG_CPM);
    if (stage->in->scale != SCALE_LOG_CPM)
        return true;
    double expressed = log2(json_get_number(stage->params, "cpm"));
    for (const Member *member = training->members; member < training->members + training->n; member++)
        for (size_t r = 0; r < member->rows->rows; r++) {
            const double *row = matrix_row(member->rows, r);
            double lowest = INFINITY;
            for (size_t j = 0; j < width; j++)
                lowest = MIN(row[j], lowest);
            for (size_t j = 0; j < width; j++)
                marks->data[j] += row[j] >= expressed && row[j] > lowest;
        }
    double needed = fmax(1, json_get_number(stage->params, "share") * (double)cohort_count_rows(training));
    for (size_t j = 0; j < width; j++)
        marks->data[j] = marks->data[j] >= needed;
    return true;
}

const Method low_count_filter_step = {
    .name = "low-count-filter",
    .summary = "After log-cpm, drop the genes that are seldom expressed. Other scales pass unchanged.",
    .params = params,
    .accepts = LAYOUT_FEATURES,
    .learns = LEARNS_FROM_VALUES,
    .takes_missing = true,
    .arrays = {SELECTION_ARRAY},
    .fit = fit,
    .prepare = selection_prepare,
    .apply = selection_apply,
    .describe = selection_describe,
};
