/* Linear classifiers under a ridge. They minimise
 *     sum(weight * loss(sign * score)) + ridge * sum(beta^2) / 2
 * by L-BFGS, preconditioned with an inverse Hessian that is renewed whenever the iterations have cost as much as that
 * does. O(n p) an iteration. A fit goes on from the last, so one with fewer features takes only a few. */
#pragma once

#include "models/base/matrix.h"

/* The squared hinge penalises its intercept too, as LIBLINEAR does. */
typedef enum { LOSS_LOGISTIC, LOSS_SQUARED_HINGE } Loss;

typedef struct {
    const Matrix *columns; /* centred features, one in each row */
    const double *outcome; /* 0 or 1 */
    const double *weights;
    Loss loss;
    double ridge;
} MarginProblem;

typedef struct Margin Margin;

/* Borrows the problem, and has room for that many features. */
Margin *margin_new(MarginProblem problem, size_t room);
void margin_free(Margin *margin);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Margin, margin_free)

/* Starts from zero with those rows of the columns, or with the first n for NULL. */
void margin_start(Margin *margin, const size_t *features, size_t n);
/* Until a step would gain less than that share of the objective. Returns the intercept and then the coefficients. */
const double *margin_fit(Margin *margin, double tolerance);
/* Drops the feature at a place. The last one moves there. */
void margin_remove(Margin *margin, size_t place);
