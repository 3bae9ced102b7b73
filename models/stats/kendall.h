/* Kendall's rank correlation. */
#pragma once

#include "models/stats/hypothesis.h"

/* Tau-b, over the pairs in which neither is NaN; `used` gets how many those are. The p is exact for up to 33 pairs
 * without ties, and otherwise normal. O(n log n), after Knight (1966). */
Verdict kendall_test(const double *x, const double *y, size_t n, size_t *used);
