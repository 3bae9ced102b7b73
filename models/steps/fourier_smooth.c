#include "models/numerics/fourier.h"
#include "models/steps/regions.h"

static const Param params[] = {
    {"cutoff", PARAM_NUMBER, "Frequencies up to this share of the highest pass unchanged.", "0.2", .low = 0, .high = 1},
    {"taper", PARAM_NUMBER, "The share over which the rest fade to nothing.", "0.1", .low = 0, .high = 1},
    {0},
};

static void *make_plans(const Stage *stage UNUSED, Region region, GError **error UNUSED)
{
    return fourier_new(region.n);
}

static bool prepare(Stage *stage, GError **error)
{
    return regions_require(stage, 4, error) && regions_prepare(stage, make_plans, (GDestroyNotify)fourier_free, error);
}

static const char *smooth(const Stage *stage, Region region)
{
    fourier_smooth(region_table(stage, region), region.in, json_get_number(stage->params, "cutoff"),
                   json_get_number(stage->params, "taper"), region.out);
    return NULL;
}

static void apply(const Stage *stage, Row *row)
{
    regions_apply(stage, row, smooth);
}

const Method fourier_smooth_step = {
    .name = "fourier-smooth",
    .summary = "Remove high frequencies. Points count as evenly spaced, so regrid an uneven axis first.",
    .params = params,
    .accepts = LAYOUT_SPECTRUM,
    .prepare = prepare,
    .apply = apply,
};
