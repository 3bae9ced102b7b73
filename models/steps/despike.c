/* A Hampel filter: a point is a spike when it lies far from the median of its window, in units of the noise. */
#include "models/base/order.h"
#include "models/steps/regions.h"

#include <math.h>

static const Param params[] = {
    {"window", PARAM_INTEGER, "Points in the running median; odd. It removes spikes under half as wide.", "5", .low = 3,
     .high = 101},
    {"threshold", PARAM_NUMBER, "How many standard deviations of the point-to-point changes make a spike.", "8",
     .low = 1, .high = 1000},
    {0},
};

static bool prepare(Stage *stage, GError **error)
{
    size_t window = json_get_count(stage->params, "window");
    return window % 2 ? regions_require(stage, window, error) : fail(error, ERROR_INVALID, "`window` must be odd");
}

/* The median size of the changes between neighbours, as a normal standard deviation. */
static double typical_change(const double *values, size_t n, double *scratch)
{
    for (size_t i = 0; i + 1 < n; i++)
        scratch[i] = fabs(values[i + 1] - values[i]);
    return 1.4826 * quantile_in_place(scratch, n - 1, 0.5);
}

static const char *despike(const Stage *stage, Region region)
{
    size_t window = json_get_count(stage->params, "window");
    double threshold = json_get_number(stage->params, "threshold");
    g_autofree double *scratch = g_new(double, region.n);
    double noise = typical_change(region.in, region.n, scratch);
    size_t surroundings = MIN(3 * window, region.n);
    for (size_t i = 0; i < region.n; i++) {
        memcpy(scratch, region.in + window_start(i, window, region.n), window * sizeof *scratch);
        double median = quantile_in_place(scratch, window, 0.5);
        double distance = fabs(region.in[i] - median);
        /* The top of a steep, real band also stands out, but not against the changes around it. */
        bool spike = distance > threshold * noise &&
                     distance > threshold * typical_change(region.in + window_start(i, surroundings, region.n),
                                                           surroundings, scratch);
        region.out[i] = spike ? median : region.in[i];
    }
    return NULL;
}

static void apply(const Stage *stage, Row *row)
{
    regions_apply(stage, row, despike);
}

const Method despike_step = {
    .name = "despike",
    .summary = "Replace cosmic-ray spikes by the running median.",
    .params = params,
    .accepts = LAYOUT_SPECTRUM,
    .cleans = true,
    .prepare = prepare,
    .apply = apply,
};
