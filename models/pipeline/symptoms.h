/* What seems to be wrong with a row that is unlike the training rows. */
#pragma once

#include "models/base/layout.h"
#include "models/base/matrix.h"

/* How often the highest value occurs, where that is too often for rounding and enough to matter; otherwise 0. */
size_t symptom_flat_top(const double *row, size_t width);

/* The likeliest cause, as a clause. The subspace is scaled where the layout has names. For g_free. */
char *symptom_describe(const Matrix *subspace, const Layout *layout, const double *row);

/* The name of the column that lies farthest from its mean. For g_free. */
char *symptom_farthest_column(const Matrix *subspace, const Layout *layout, const double *row);
