#include "models/steps/regions.h"

#include <math.h>

static Region region_of(const Stage *stage, size_t index)
{
    Span span = axis_region(&stage->in->axes[0], index);
    return (Region){.index = index, .first = span.first, .n = span.n, .at = stage->in->axes[0].at + span.first};
}

void regions_apply(const Stage *stage, Row *row, RegionWork *work)
{
    for (size_t r = 0; r < stage->in->axes[0].n_regions && !row->refusal; r++) {
        Region region = region_of(stage, r);
        region.in = row->in + region.first;
        region.out = row->out + region.first;
        const char *reason = work(stage, region);
        if (reason)
            row_refuse(row, "from %g to %g %s", region.at[0], region.at[region.n - 1], reason);
    }
}

void regions_apply_in_scope(const Stage *stage, Row *row, RegionWork *work)
{
    if (stage->in->kind == LAYOUT_SPECTRUM && g_str_equal(json_get_text(stage->params, "scope"), "region")) {
        regions_apply(stage, row, work);
        return;
    }
    const char *reason = work(stage, (Region){.n = stage->in->width, .in = row->in, .out = row->out});
    if (reason)
        row_refuse(row, "%s", reason);
}

bool regions_require(const Stage *stage, size_t points, GError **error)
{
    for (size_t r = 0; r < stage->in->axes[0].n_regions; r++) {
        Region region = region_of(stage, r);
        if (region.n < points)
            return fail(error, ERROR_INVALID, "it needs %zu points, but the axis has %zu from %g to %g", points,
                        region.n, region.at[0], region.at[region.n - 1]);
    }
    return true;
}

bool regions_prepare(Stage *stage, RegionTable *make, GDestroyNotify free_table, GError **error)
{
    stage_keep(stage, g_ptr_array_new_with_free_func(free_table), (GDestroyNotify)g_ptr_array_unref);
    for (size_t r = 0; r < stage->in->axes[0].n_regions; r++) {
        void *table = make(stage, region_of(stage, r), error);
        if (!table)
            return false;
        g_ptr_array_add(stage->tables, table);
    }
    return true;
}

const void *region_table(const Stage *stage, Region region)
{
    return ((const GPtrArray *)stage->tables)->pdata[region.index];
}

const char *region_rescale(Region region, double offset, double divisor)
{
    double largest = 0;
    for (size_t i = 0; i < region.n; i++) {
        largest = MAX(fabs(region.in[i]), largest);
        region.out[i] = (region.in[i] - offset) / divisor;
    }
    return divisor > 1e-12 * largest ? NULL : "it is flat, so there is nothing to normalise by";
}
