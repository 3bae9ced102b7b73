/* Sorting, searching and quantiles of doubles, none of which may be NaN. */
#pragma once

#include <stddef.h>

/* The indices that put the values in ascending order, ties in their first order. For g_free. */
size_t *order_ascending(const double *values, size_t n);

/* The index of the first of the highest values. */
size_t index_of_highest(const double *values, size_t n);

/* How many of the ascending values are less than x. */
size_t count_below(const double *ascending, size_t n, double x);

/* The quantile by linear interpolation, as NumPy's default. Reorders the values; O(n) on average. */
double quantile_in_place(double *values, size_t n, double fraction);
