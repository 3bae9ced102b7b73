/* The baseline is the lower convex hull, found by Andrew's monotone chain in O(n). */
#include "models/steps/regions.h"

#include <math.h>

static bool lies_below_chord(Region region, size_t left, size_t middle, size_t right)
{
    const double *x = region.at;
    const double *y = region.in;
    return (y[middle] - y[left]) * (x[right] - x[left]) < (y[right] - y[left]) * (x[middle] - x[left]);
}

static const char *subtract_hull(const Stage *stage UNUSED, Region region)
{
    g_autofree size_t *hull = g_new(size_t, region.n);
    size_t corners = 0;
    for (size_t i = 0; i < region.n; i++) {
        while (corners >= 2 && !lies_below_chord(region, hull[corners - 2], hull[corners - 1], i))
            corners--;
        hull[corners++] = i;
    }
    for (size_t c = 1; c < corners; c++) {
        size_t left = hull[c - 1];
        double slope = (region.in[hull[c]] - region.in[left]) / (region.at[hull[c]] - region.at[left]);
        for (size_t i = left + 1; i < hull[c]; i++) {
            double height = region.in[i] - region.in[left] - slope * (region.at[i] - region.at[left]);
            /* Rounding noise must not pass for a band once it is normalised. */
            region.out[i] = height > 1e-13 * (fabs(region.in[left]) + fabs(region.in[hull[c]])) ? height : 0;
        }
    }
    return NULL;
}

static void apply(const Stage *stage, Row *row)
{
    regions_apply(stage, row, subtract_hull);
}

const Method rubber_band_step = {
    .name = "rubber-band",
    .summary = "Subtract the baseline that a rubber band stretched under each region would follow.",
    .accepts = LAYOUT_SPECTRUM,
    .apply = apply,
};
