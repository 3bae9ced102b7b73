/* Unpenalised logistic regression by Newton's method, with Firth's (1993) correction where the classes separate. */
#pragma once

#include "models/base/matrix.h"

#include <stdbool.h>

typedef struct {
    size_t n, p;     /* observations; terms, of which the first is the constant */
    size_t *feature; /* of each term after the constant: its column in the matrix that was given */
    double *beta;
    double *root;  /* p by p upper triangle U, where U U' is the covariance of beta */
    bool firth;    /* the last fit had to use the correction */
    bool overlaps; /* the classes are known to overlap, as they then do in every smaller model */
    double *columns, *outcome, *work;
} Logit;

/* A model of outcomes (0 or 1) on every column that is not a combination of those before it. The columns should be
 * standardised. */
Logit *logit_new(const Matrix *features, const double *outcome);
void logit_free(Logit *logit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Logit, logit_free)

/* Fits from the present coefficients, until a step would move them by less than `tolerance` standard errors.
 * O(n p^2) an iteration. False where even the corrected information is singular. */
bool logit_fit(Logit *logit, double tolerance);

/* The covariance of two terms' coefficients. */
double logit_covariance(const Logit *logit, size_t a, size_t b);

/* Drops a term, and moves the others to where the quadratic approximation expects them. */
void logit_remove(Logit *logit, size_t term);

double sigmoid(double x);
