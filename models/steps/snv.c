#include "models/numerics/linalg.h"
#include "models/steps/regions.h"

#include <math.h>

static const Param params[] = {SCOPE_PARAM, {0}};

static const char *standardise(const Stage *stage UNUSED, Region region)
{
    double sd = sqrt(scatter_of(region.in, region.n) / ((double)region.n - 1));
    return region_rescale(region, mean_of(region.in, region.n), sd);
}

static void apply(const Stage *stage, Row *row)
{
    regions_apply_in_scope(stage, row, standardise);
}

const Method snv_step = {
    .name = "snv",
    .summary = "Standard normal variate: subtract the row's mean and divide by its standard deviation (n - 1).",
    .params = params,
    .accepts = LAYOUT_ANY,
    .apply = apply,
};
