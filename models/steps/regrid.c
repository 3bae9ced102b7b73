#include "models/base/limits.h"
#include "models/steps/resampling.h"

#include <math.h>

/* A finer grid than this many times the points that were measured adds nothing but memory. */
enum { MOST_UPSAMPLING = 20 };

static const Param params[] = {
    {"spacing", PARAM_NUMBER, "The distance between points. By default the median of the input's.", .low = 1e-6,
     .high = 1e6},
    {"range", PARAM_RANGE, .help = "Where the grid starts and ends. By default, each region of the input."},
    {0},
};

static Range region_range(const Axis *axis, size_t region)
{
    Span span = axis_region(axis, region);
    return (Range){axis->at[span.first], axis->at[span.first + span.n - 1]};
}

static bool prepare(Stage *stage, GError **error)
{
    const Axis *axis = &stage->in->axes[0];
    const json_t *wanted = json_object_get(stage->params, "range");
    double spacing = json_get_number(stage->params, "spacing");
    spacing = isnan(spacing) ? axis_spacing(axis) : spacing;
    size_t most = MIN(MOST_UPSAMPLING * axis->n, LIMIT_FEATURES);
    g_autoptr(GArray) at = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) cuts = g_array_new(FALSE, FALSE, sizeof(bool));
    for (size_t r = 0; r < (wanted ? 1 : axis->n_regions); r++) {
        Range range = wanted ? param_range(wanted) : region_range(axis, r);
        double points = floor((range.high - range.low) / spacing + 1e-9) + 1;
        if (!(points >= 2) || points + at->len > (double)most)
            return fail(error, ERROR_INVALID, "a `spacing` of %g gives %g points from %g to %g; 2 to %zu are allowed",
                        spacing, points, range.low, range.high, most);
        for (size_t i = 0; i < (size_t)points; i++) {
            double x = range.low + (double)i * spacing;
            bool cut = i == 0;
            g_array_append_val(at, x);
            g_array_append_val(cuts, cut);
        }
    }
    return resampling_prepare(stage, layout_spectrum_cut((void *)at->data, (void *)cuts->data, at->len), error);
}

const Method regrid_step = {
    .name = "regrid",
    .summary = "Interpolate linearly onto an even grid.",
    .params = params,
    .accepts = LAYOUT_SPECTRUM,
    .resamples = true,
    .prepare = prepare,
    .apply = resampling_apply,
};
