#include "models/numerics/fourier.h"
#include "models/steps/regions.h"

#include <math.h>

enum { REFERENCE };

static const Param params[] = {
    {"reach", PARAM_INTEGER, "The largest shift that is corrected, in points.", "5", .low = 1, .high = 1000},
    {0},
};

static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    stage->state[REFERENCE] = cohort_mean(training);
    return true;
}

static void *make_plans(const Stage *stage UNUSED, Region region, GError **error UNUSED)
{
    return fourier_new(region.n);
}

static bool prepare(Stage *stage, GError **error)
{
    return regions_require(stage, 8, error) && regions_prepare(stage, make_plans, (GDestroyNotify)fourier_free, error);
}

static const char *shift_back(const Stage *stage, Region region)
{
    double shift = fourier_shift(region_table(stage, region), region.in, stage->state[REFERENCE]->data + region.first,
                                 json_get_count(stage->params, "reach"));
    for (size_t i = 0; i < region.n; i++) {
        double place = fmin(fmax((double)i + shift, 0), (double)region.n - 1);
        size_t left = MIN((size_t)place, region.n - 2);
        region.out[i] = region.in[left] + (place - (double)left) * (region.in[left + 1] - region.in[left]);
    }
    return NULL;
}

static void apply(const Stage *stage, Row *row)
{
    regions_apply(stage, row, shift_back);
}

const Method align_step = {
    .name = "align",
    .summary = "Shift each region onto the training mean, by cross-correlation. The end values are held.",
    .params = params,
    .accepts = LAYOUT_SPECTRUM,
    .learns = LEARNS_FROM_VALUES,
    .keeps_layout = true,
    .arrays = {{.name = "reference", .shape = "1i"}},
    .fit = fit,
    .prepare = prepare,
    .apply = apply,
};
