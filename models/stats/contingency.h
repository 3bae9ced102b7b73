/* Tests on tables of counts. Rows and columns that are empty take no part. */
#pragma once

#include "models/base/matrix.h"
#include "models/base/random.h"
#include "models/stats/hypothesis.h"

/* Pearson's chi-square, with Yates's correction for a two by two table. */
Verdict chi_square_test(const Matrix *counts);

/* Fisher's exact test for any size (Freeman and Halton 1951): the chance of the tables with these margins that are no
 * likelier than this one. Where walking them would cost much more than that many random tables, it is estimated from
 * those, and `simulated` is set.
 */
double fisher_exact_test(const Matrix *counts, size_t draws, Random random, bool *simulated);

/* Bowker's test of symmetry in a square table of pairs, which for two by two is McNemar's with his correction for
 * continuity. Cells that are empty on both sides add nothing. */
Verdict bowker_test(const Matrix *counts);
