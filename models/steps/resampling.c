#include "models/steps/resampling.h"

#include "models/numerics/resample.h"

bool resampling_prepare(Stage *stage, Layout *out, GError **error)
{
    stage->out = out;
    stage_keep(stage, resampler_new(stage->in, out, NULL, error), (GDestroyNotify)resampler_free);
    return stage->tables != NULL;
}

void resampling_apply(const Stage *stage, Row *row)
{
    resample_row(stage->tables, row->in, row->out);
}
