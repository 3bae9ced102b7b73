/* Tucker3 (Tucker 1966) by higher-order orthogonal iteration, started from the compressed cube. Missing cells are
 * estimated anew in each iteration. O(cells * rank) an iteration. */
#pragma once

#include "models/numerics/cube.h"

typedef struct {
    Matrix *emission, *excitation; /* orthonormal rows */
    Matrix *core;                  /* orthonormal rows, the largest component first; each is emission by excitation */
    double residual;               /* the sum of squares over the observed cells */
    size_t iterations;
    bool converged;
} Tucker;

/* Stops when an iteration lowers the residual by less than `tolerance` of it. `rank` is that of every mode. */
Tucker *tucker_fit(Cube *cube, size_t rank, double tolerance, size_t most_iterations, Random random, GError **error);
void tucker_free(Tucker *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tucker, tucker_free)

/* Each row of the core as a whole emission by excitation matrix. */
Matrix *tucker_basis(const Matrix *core, const Matrix *emission, const Matrix *excitation);
