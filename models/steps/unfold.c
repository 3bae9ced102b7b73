#include "models/base/method.h"

#include <math.h>

enum { MEAN };

static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    stage->state[MEAN] = cohort_mean(training);
    return true;
}

static bool prepare(Stage *stage, GError **error UNUSED)
{
    char **names = g_new0(char *, stage->in->width + 1);
    for (size_t cell = 0; cell < stage->in->width; cell++)
        names[cell] = layout_column_name(stage->in, cell);
    stage->out = layout_features(names);
    return true;
}

static void apply(const Stage *stage, Row *row)
{
    for (size_t cell = 0; cell < stage->in->width; cell++)
        row->out[cell] = isnan(row->in[cell]) ? stage->state[MEAN]->data[cell] : row->in[cell];
}

const Method unfold_step = {
    .name = "unfold",
    .summary =
        "Make each cell of an EEM a feature, so that any learner can follow. Missing cells get the training mean.",
    .accepts = LAYOUT_EEM,
    .learns = LEARNS_FROM_VALUES,
    .takes_missing = true,
    .arrays = {{.name = "mean", .shape = "1i"}},
    .fit = fit,
    .prepare = prepare,
    .apply = apply,
};
