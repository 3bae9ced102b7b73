/* Shape-preserving cubic interpolation (Fritsch and Butland 1984), as in SciPy's and MATLAB's pchip. */
#pragma once

#include <stddef.h>

/* The values at ascending wanted positions, from at least one point in ascending order. They are held level beyond
 * the ends. */
void pchip(const double *at, const double *values, size_t n, const double *wanted, size_t n_wanted, double *out);
