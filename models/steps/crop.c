#include "models/steps/resampling.h"

static const Param params[] = {
    {"ranges", PARAM_RANGES, "The stretches of the axis to keep. Each becomes a region of its own.", .required = true},
    {0},
};

static bool prepare(Stage *stage, GError **error)
{
    const Axis *axis = &stage->in->axes[0];
    const json_t *ranges = json_object_get(stage->params, "ranges");
    if (json_array_size(ranges) == 0)
        return fail(error, ERROR_INVALID, "`ranges` needs at least one range");
    g_autofree bool *kept = g_new0(bool, axis->n);
    g_autofree bool *joined = g_new0(bool, axis->n); /* to the point before, by one range */
    for (size_t r = 0; r < json_array_size(ranges); r++) {
        Range range = param_range(json_array_get(ranges, r));
        if (!axis_require(axis, range, error))
            return false;
        Span span = axis_span(axis, range);
        memset(kept + span.first, true, span.n);
        memset(joined + span.first + 1, true, span.n - 1);
    }
    g_autofree double *at = g_new(double, axis->n);
    g_autofree bool *cuts = g_new(bool, axis->n);
    size_t n = 0;
    for (size_t i = 0; i < axis->n; i++)
        if (kept[i]) {
            cuts[n] = !joined[i];
            at[n++] = axis->at[i];
        }
    return resampling_prepare(stage, layout_spectrum_cut(at, cuts, n), error);
}

const Method crop_step = {
    .name = "crop",
    .summary = "Keep ranges of the axis.",
    .params = params,
    .accepts = LAYOUT_SPECTRUM,
    .resamples = true,
    .prepare = prepare,
    .apply = resampling_apply,
};
