/* The sample selection of Kennard and Stone (1969). */
#pragma once

#include "models/base/matrix.h"

/* The rows in the order that it picks them: the two that lie furthest apart, then always the one furthest from all
 * picked so far. Missing values count as zeros. For g_free. O(n^2 p). */
size_t *kennard_stone_order(const Matrix *points);
