/* What the learners whose score is linear in the features share. Their state starts with these two arrays. */
#pragma once

#include "models/learners/learner.h"

enum { LINEAR_WEIGHTS, LINEAR_INTERCEPT, LINEAR_OWN_ARRAYS };

#define LINEAR_ARRAYS                                                                                                  \
    {.name = "weights", .shape = "oi"},                                                                                \
    {                                                                                                                  \
        .name = "intercept", .shape = "1o"                                                                             \
    }

/* Sets one of the scores, which is `intercept` at the mean row and has the given weights on the columns. */
void linear_keep(Stage *stage, size_t score, const double *weights, double intercept, const double *mean);

void linear_apply(const Stage *stage, Row *row);

/* The layout, "weights" and "intercept". */
json_t *linear_describe(const Stage *stage);

/* An array with a row for each score, as one list where there is one score. */
json_t *linear_rows(const Matrix *array);
