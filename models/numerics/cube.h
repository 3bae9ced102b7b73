/* A three-way array: samples by emission by excitation, with cells that may be missing. */
#pragma once

#include "models/base/matrix.h"
#include "models/base/random.h"

enum { SAMPLE_MODE, EMISSION_MODE, EXCITATION_MODE, N_MODES };

typedef struct {
    size_t dims[N_MODES];
    Matrix *values;  /* a row for each sample; missing cells hold their latest estimate */
    GArray *missing; /* their indices, ascending */
    double observed; /* the sum of squares of the other cells */
    double total;    /* and of all */
} Cube;

/* Takes the matrix, in which NaN is missing. Those cells start as a straight line along the emission. */
Cube *cube_new(Matrix *values, size_t emissions);
Cube *cube_copy(const Cube *cube);
void cube_free(Cube *cube);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cube, cube_free)

/* Sets the missing cells to scores' * basis, where both have a row for each component. Returns the sum of the squared
 * changes. */
double cube_impute(Cube *cube, const Matrix *scores, const Matrix *basis);

/* A cube as a small core and an orthonormal basis for each mode, one vector in each row. A mode without a basis is
 * kept whole. */
typedef struct {
    size_t dims[N_MODES]; /* of the core */
    Matrix *core;
    Matrix *bases[N_MODES];
} Compressed;

/* Keeps `rank` directions of each mode, found by randomised subspace iteration (Halko et al. 2011). O(cells * rank). */
Compressed *cube_compress(const Cube *cube, size_t rank, Random random);
void compressed_free(Compressed *compressed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Compressed, compressed_free)

/* Multiplies the first mode of an array by a matrix, or by nothing for NULL, and moves that mode to the end. `next`
 * is the size of the mode that then comes first. Three turns restore the order. */
Matrix *turn_modes(const Matrix *array, const Matrix *by, size_t next);

/* For each pair of rows, their outer product as one row: the Khatri-Rao product. */
Matrix *outer_products(const Matrix *emission, const Matrix *excitation);
