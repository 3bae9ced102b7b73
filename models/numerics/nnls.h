/* Non-negative least squares on the normal equations, by the active sets of Lawson and Hanson (1974). */
#pragma once

#include "models/base/matrix.h"

/* Minimises x' gram x / 2 - pull' x, over x >= 0 if `non_negative`. Meant for a few unknowns: O(n^4) at worst. */
void solve_normal_equations(const Matrix *gram, const double *pull, bool non_negative, double *x);
