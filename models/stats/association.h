/* How strongly one feature goes with the class. */
#pragma once

#include "models/base/matrix.h"
#include "models/base/random.h"

/* What every feature of a cohort shares. */
typedef struct {
    size_t n, n_classes;
    const double *labels;
    double *counts;  /* of each class */
    double *digamma; /* of 0 to n */
} Classes;

/* Borrows the labels. */
Classes *classes_new(const double *labels, size_t n, size_t n_classes);
void classes_free(Classes *classes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Classes, classes_free)

/* The F of a one-way analysis of variance; 0 for a constant. */
double anova_f(const Classes *classes, const double *values);

/* The nearest-neighbour estimate of Ross (2014), with three neighbours, in nats and at least 0. Ties are broken by
 * adding noise of 1e-10 of the range to the values. O(n) on overlapping classes. */
double mutual_information(const Classes *classes, double *values, Random random);
