/* Where a set of rows lies, and how far another row is from there: off their leading principal components (the
 * residual), and along them (Hotelling's distance). A subspace is one matrix, so that it can be stored as it is. */
#pragma once

#include "models/base/matrix.h"

enum { SUBSPACE_MOST_COMPONENTS = 20 };

typedef struct {
    size_t width;
    const bool *among; /* the columns that count, or NULL for all; of thousands, an even spread is taken */
    bool scaled;       /* the columns are measures of their own, so each is divided by its standard deviation */
    size_t components; /* at most; never more than half of the columns, rounded up */
} SubspaceShape;

/* From rows that may hold NaN. Scaled columns without a negative value are first put on a scale that is logarithmic
 * but near zero. O(rows * columns * components), with at most 1,000 of the rows. */
Matrix *subspace_fit(const GPtrArray *rows, SubspaceShape shape);

/* Whether a stored matrix is a subspace for rows of that width. */
bool subspace_suits(const Matrix *subspace, size_t width);

typedef struct {
    double residual;  /* the root mean square over the columns */
    double hotelling; /* the same over the components, in standard deviations */
    size_t components;
    double scores[SUBSPACE_MOST_COMPONENTS]; /* in standard deviations */
} Placement;

Placement subspace_place(const Matrix *subspace, const double *row);
/* The same from another row, instead of from the mean. */
Placement subspace_place_gap(const Matrix *subspace, const double *row, const double *origin);

/* Writes a value for each column of the subspace: the row's, centred and scaled, or NaN. */
void subspace_standardise(const Matrix *subspace, const double *row, double *out);

/* Which of the row's columns that is, and its mean, which is in the row's units unless it is scaled. */
size_t subspace_column(const Matrix *subspace, size_t index);
const double *subspace_centre(const Matrix *subspace);
