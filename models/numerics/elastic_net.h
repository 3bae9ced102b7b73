/* Penalised logistic regression. It minimises
 *     sum(weight * log loss) + lasso * sum(|beta|) + ridge * sum(beta^2) / 2
 * with a free intercept, by Newton steps with halving. */
#pragma once

#include "models/base/matrix.h"

typedef struct {
    const Matrix *columns; /* centred features, one in each row */
    const double *outcome; /* 0 or 1 */
    const double *weights;
    double lasso, ridge;
} PenalisedProblem;

/* One row: the coefficients, and then the intercept. Each step is solved by coordinate descent (Friedman et al. 2010),
 * in O(n p) a sweep. */
Matrix *elastic_net_fit(PenalisedProblem problem);
