/* For the steps that treat each unbroken region of a spectrum on its own. */
#pragma once

#include "models/base/method.h"

typedef struct {
    size_t index; /* of the region */
    size_t first; /* its first column */
    size_t n;
    const double *at, *in;
    double *out;
} Region;

/* Returns NULL, or why the region cannot be processed. */
typedef const char *RegionWork(const Stage *stage, Region region);

void regions_apply(const Stage *stage, Row *row, RegionWork *work);

/* The same, unless the stage's `scope` is "whole": then the entire row is one region. */
void regions_apply_in_scope(const Stage *stage, Row *row, RegionWork *work);

#define SCOPE_PARAM                                                                                                    \
    {                                                                                                                  \
        "scope", PARAM_TEXT, "Treat each region of the axis on its own, or the whole row as one.", "\"region\"",       \
            .choices = "region whole"                                                                                  \
    }

/* For prepare: fails where a region has fewer points. */
bool regions_require(const Stage *stage, size_t points, GError **error);

/* For prepare: keeps one table for each region, which `make` builds from the region's index, size and positions. */
typedef void *RegionTable(const Stage *stage, Region region, GError **error);
bool regions_prepare(Stage *stage, RegionTable *make, GDestroyNotify free_table, GError **error);
const void *region_table(const Stage *stage, Region region);

/* out = (in - offset) / divisor. Refuses a divisor that is only rounding noise beside the values. */
const char *region_rescale(Region region, double offset, double divisor);

/* Where a window that is centred on a point starts, once it is pushed inside n points. */
static inline size_t window_start(size_t point, size_t window, size_t n)
{
    return MIN(point - MIN(point, window / 2), n - window);
}
