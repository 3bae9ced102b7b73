/* Whether a PARAFAC model is to be believed. Each takes the three modes, with a row for each component. */
#pragma once

#include "models/numerics/cube.h"

/* The core consistency of Bro and Kiers (2003), in percent: near 100 where the components are trilinear, and far
 * lower, or negative, with too many. */
double core_consistency(const Cube *cube, Matrix *const *modes);

/* The lowest product of two components' cosines in the three modes. Near -1 they cancel each other, which is called
 * degeneracy. */
double lowest_triple_cosine(Matrix *const *modes);

/* Pairs each of a model's components with one of another model's, the most alike first. Returns, for each, the other's
 * index. For g_free. */
size_t *match_components(Matrix *const *modes, Matrix *const *other);

/* Tucker's congruence of two rows: their cosine. */
double congruence(const Matrix *a, size_t row_a, const Matrix *b, size_t row_b);
