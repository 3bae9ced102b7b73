#include "models/steps/regions.h"

#include <math.h>

static const Param params[] = {SCOPE_PARAM, {0}};

static const char *normalise(const Stage *stage UNUSED, Region region)
{
    double squares = 0;
    for (size_t i = 0; i < region.n; i++)
        squares += isnan(region.in[i]) ? 0 : region.in[i] * region.in[i];
    return region_rescale(region, 0, sqrt(squares));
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
    .takes_missing = true,
    .apply = apply,
};
