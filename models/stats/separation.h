/* How well points, one for each member of a cohort, go with its classes or its target. */
#pragma once

#include "models/base/cohort.h"
#include "models/stats/hypothesis.h"

enum { MANOVA_MOST_COLUMNS = 8 };

/* Orthonormal rows that span the differences between the classes, or the centred target. */
Matrix *manova_contrasts(const Cohort *cohort);

/* Wilks's lambda: the share of the points' generalised variance that the contrasts leave. `columns` has a row for each
 * coordinate. 1 where the points do not vary in every direction. */
double wilks_lambda(const Matrix *contrasts, const double *columns, size_t n_columns);

/* Rao's F for it, with the logarithm of p, which does not underflow. NaN where the points are too few. */
Verdict manova_log_test(double lambda, size_t points, size_t n_columns, size_t n_contrasts);

/* {"wilks_lambda", "f", "p"} for the members' mean rows. */
json_t *manova_describe(const Cohort *cohort);

/* Of the members' mean rows; lower where the classes are tight and far apart. For a target, Wilks's lambda stands in.
 */
double davies_bouldin(const Cohort *cohort);

/* For each column: the mean of the second class less that of the first; of more classes, the range of their means; of
 * a target, the covariance with its z-score. Members weigh the same. */
Matrix *column_contrasts(const Cohort *cohort);
