/* Missing values get the training mean of their column. */
#include "models/base/method.h"

#include <math.h>

enum { MEAN };

static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    stage->state[MEAN] = cohort_mean(training);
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
    .summary = "Fill each missing value with the training mean of its column.",
    .accepts = LAYOUT_FEATURES | LAYOUT_EEM,
    .learns = LEARNS_FROM_VALUES,
    .keeps_layout = true,
    .takes_missing = true,
    .arrays = {{.name = "mean", .shape = "1i"}},
    .fit = fit,
    .apply = apply,
};

const Method unfold_step = {
    .name = "unfold",
    .summary =
        "Make each cell of an EEM a feature, so that any learner can follow. Missing cells get the training mean.",
    .accepts = LAYOUT_EEM,
    .learns = LEARNS_FROM_VALUES,
    .takes_missing = true,
    .arrays = {{.name = "mean", .shape = "1i"}},
    .fit = fit,
    .prepare = name_cells,
    .apply = apply,
};
