#include "models/numerics/linalg.h"
#include "models/steps/regions.h"

#include <math.h>

static const Param params[] = {SCOPE_PARAM, {0}};

static const char *normalise(const Stage *stage UNUSED, Region region)
{
    return region_rescale(region, 0, sqrt(dot(region.in, region.in, region.n)));
}

static void apply(const Stage *stage, Row *row)
{
    regions_apply_in_scope(stage, row, normalise);
}

const Method vector_normalise_step = {
    .name = "vector-normalise",
    .summary = "Divide by the Euclidean length.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .apply = apply,
};
