#include "models/steps/resampling.h"

static const Param params[] = {
    {"ranges", PARAM_RANGES,
     .help = "For a spectrum: the stretches of the axis to keep. Each becomes a region of its own."},
    {"excitation", PARAM_RANGE, .help = "For an EEM: the excitation to keep. By default, all of it."},
    {"emission", PARAM_RANGE, .help = "For an EEM: the emission to keep. By default, all of it."},
    {0},
};

static Layout *crop_spectrum(const Axis *axis, const json_t *ranges, GError **error)
{
    g_autofree bool *kept = g_new0(bool, axis->n);
    g_autofree bool *joined = g_new0(bool, axis->n); /* to the point before, by one range */
    for (size_t r = 0; r < json_array_size(ranges); r++) {
        Range range = param_range(json_array_get(ranges, r));
        if (!axis_require(axis, range, error))
            return NULL;
        Span span = axis_span(axis, range);
        memset(kept + span.first, true, span.n);
        memset(joined + span.first + 1, true, span.n - 1);
    }
    g_autofree double *at = g_new0(double, axis->n);
    g_autofree bool *cuts = g_new(bool, axis->n);
    size_t n = 0;
    for (size_t i = 0; i < axis->n; i++)
        if (kept[i]) {
            cuts[n] = !joined[i];
            at[n++] = axis->at[i];
        }
    return layout_spectrum_cut(at, cuts, n);
}

static Layout *crop_eem(const Stage *stage, GError **error)
{
    Span spans[2];
    for (size_t a = 0; a < 2; a++) {
        const Axis *axis = &stage->in->axes[a];
        const json_t *range = json_object_get(stage->params, layout_axis_name(stage->in, a));
        if (range && !axis_require(axis, param_range(range), error))
            return fail_null_within(error, "`%s`: ", layout_axis_name(stage->in, a));
        spans[a] = range ? axis_span(axis, param_range(range)) : (Span){0, axis->n};
    }
    return layout_part(stage->in, spans);
}

static bool prepare(Stage *stage, GError **error)
{
    const json_t *ranges = json_object_get(stage->params, "ranges");
    bool spectrum = stage->in->kind == LAYOUT_SPECTRUM;
    if (spectrum ? json_array_size(ranges) == 0 || json_object_size(stage->params) > 1 : ranges != NULL)
        return fail(error, ERROR_INVALID,
                    "a spectrum is cropped by `ranges`, and an EEM by `excitation` and `emission`");
    Layout *out = spectrum ? crop_spectrum(&stage->in->axes[0], ranges, error) : crop_eem(stage, error);
    return out && resampling_prepare(stage, out, error);
}

const Method crop_step = {
    .name = "crop",
    .summary = "Keep ranges of the axes.",
    .params = params,
    .accepts = LAYOUT_SPECTRUM | LAYOUT_EEM,
    .resamples = true,
    .takes_missing = true,
    .prepare = prepare,
    .apply = resampling_apply,
};
