#include "models/steps/regions.h"

#include <math.h>

static const Param params[] = {SCOPE_PARAM, {0}};

static const char *normalise(const Stage *stage, Region region)
{
    const Axis *axis = &stage->in->axes[0];
    double area = 0;
    for (size_t i = 1, next = region.index + 1; i < region.n; i++) {
        size_t column = region.first + i;
        if (column == axis->starts[next])
            next++;
        else
            area += (axis->at[column] - axis->at[column - 1]) * (fabs(region.in[i]) + fabs(region.in[i - 1])) / 2;
    }
    return region_rescale(region, 0, area);
}

static void apply(const Stage *stage, Row *row)
{
    regions_apply_in_scope(stage, row, normalise);
}

const Method area_normalise_step = {
    .name = "area-normalise",
    .summary = "Divide by the area under the absolute values, by the trapezoid rule.",
    .params = params,
    .accepts = LAYOUT_SPECTRUM,
    .apply = apply,
};
