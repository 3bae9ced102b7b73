/* t-SNE in two dimensions (van der Maaten and Hinton 2008), with exact gradients and scikit-learn's schedule. */
#pragma once

#include "models/base/matrix.h"
#include "models/base/random.h"

/* A row for each of the two coordinates, started from the principal components. The perplexity is lowered to a third
 * of the rows where it is more. O(n^2) an iteration. */
Matrix *tsne_fit(const Matrix *rows, double perplexity, size_t iterations, Random random);

/* Places a point on a map that stays as it is, by minimising its own divergence at a perplexity of 5, as openTSNE
 * does (Policar et al. 2021). One of the map's own rows gets its own place. O(n) an iteration. */
void tsne_place(const Matrix *rows, const Matrix *map, const double *point, double *place);
