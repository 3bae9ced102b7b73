/* PARAFAC (Harshman 1970; Bro 1997) by alternating least squares.
 *
 * The starts run on a compressed core. The best goes on there, and is then finished on the whole cube, where missing
 * cells are estimated anew in each iteration. Each iteration begins ahead of the last, by Nesterov's momentum, and is
 * thrown away if it fits worse. O(cells * rank) for each iteration on the whole cube. */
#pragma once

#include "models/numerics/cube.h"

typedef struct {
    size_t rank, starts, most_iterations;
    bool non_negative;
    double tolerance; /* converged: the residual falls by less than this share of itself; see docs/eems.md */
} ParafacOptions;

typedef struct {
    Matrix *modes[N_MODES]; /* a row for each component, the largest first; loadings peak at 1 */
    double residual;        /* the sum of squares over the observed cells */
    size_t iterations;
    bool converged;
} Parafac;

/* Leaves its estimates in the cube's missing cells. */
Parafac *parafac_fit(Cube *cube, ParafacOptions options, Random random);
void parafac_free(Parafac *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parafac, parafac_free)
