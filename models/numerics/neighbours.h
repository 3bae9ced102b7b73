/* Nearest neighbours by Euclidean distance, found exactly. */
#pragma once

#include "models/base/matrix.h"

/* From a point to each row. O(n p). */
void squared_distances(const Matrix *rows, const double *point, double *distances);

/* Writes the indices of the k lowest values in ascending order, ties going to the first, and returns how many there
 * are. Infinite values do not count. O(n k) at worst, and about O(n) for a small k. */
size_t lowest_of(const double *values, size_t n, size_t k, size_t *indices);

typedef struct {
    size_t k;
    size_t *indices;   /* k for each point, the nearest first */
    Matrix *distances; /* likewise */
} Neighbours;

/* Each point's nearest rows; all of them where they are fewer than k. By matrix products, in O(points * rows * p). */
Neighbours *neighbours_find(const Matrix *rows, const Matrix *points, size_t k);
void neighbours_free(Neighbours *neighbours);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Neighbours, neighbours_free)
