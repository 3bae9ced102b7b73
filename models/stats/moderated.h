/* Linear models for many features at once, with the moderated t of Smyth (2004), as limma's lmFit and eBayes give it.
 */
#pragma once

#include "models/base/cohort.h"

/* The rows of the result, which has a column for each feature. They are NaN where one has too few values. */
enum { MODERATED_EFFECT, MODERATED_MEAN, MODERATED_T, MODERATED_P, N_MODERATED };

typedef struct {
    double degrees, variance; /* of the prior */
} Prior;

/* `design` has a row for each term and a column for each of the cohort's rows; the last term is tested. A feature's
 * missing values are left out of its own fit. O(features * rows * terms). */
Matrix *moderated_test(const Cohort *cohort, const Matrix *design, Prior *prior, GError **error);
