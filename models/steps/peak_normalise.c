#include "models/steps/regions.h"

static const Param params[] = {
    {"range", PARAM_RANGE, .help = "Where to look for the peak, such as [1600, 1700]. By default, everywhere."},
    {0},
};

static bool prepare(Stage *stage, GError **error)
{
    const json_t *range = json_object_get(stage->params, "range");
    if (range && stage->in->kind != LAYOUT_SPECTRUM)
        return fail(error, ERROR_INVALID, "`range` needs a spectrum");
    return !range || axis_require(&stage->in->axes[0], param_range(range), error);
}

static void apply(const Stage *stage, Row *row)
{
    const json_t *range = json_object_get(stage->params, "range");
    Span span = range ? axis_span(&stage->in->axes[0], param_range(range)) : (Span){0, stage->in->width};
    double peak = 0;
    for (size_t j = span.first; j < span.first + span.n; j++)
        peak = MAX(row->in[j], peak);
    if (region_rescale((Region){.n = stage->in->width, .in = row->in, .out = row->out}, 0, peak))
        row_refuse(row, "it has no peak above zero to normalise by");
}

const Method peak_normalise_step = {
    .name = "peak-normalise",
    .summary = "Divide the whole row by its highest value in a range.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .prepare = prepare,
    .takes_missing = true,
    .apply = apply,
};
