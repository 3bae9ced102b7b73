/* A square grid over a map of kernels, whose rows are two coordinates and an intensity. */
#pragma once

#include "models/base/cohort.h"

typedef struct {
    size_t side;
    double low[2], step[2];
} Surface;

/* It covers all of the cohort's rows. */
Surface surface_over(const Cohort *cohort, size_t side);
/* Row by row, with the first coordinate along a row. */
size_t surface_cell(const Surface *surface, const double *place);
/* {"x", "y"}: the centres of the cells. */
json_t *surface_describe_axes(const Surface *surface);
/* {"frequency", "intensity"}: each cell's share of the kernels, with members weighing the same, and their mean
 * intensity. */
json_t *surface_describe(const Surface *surface, const Cohort *cohort);
