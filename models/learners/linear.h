/* What the learners whose score is linear in the features share. Their state starts with these two arrays. */
#pragma once

#include "models/base/method.h"

enum { LINEAR_WEIGHTS, LINEAR_INTERCEPT, LINEAR_OWN_ARRAYS };

#define LINEAR_ARRAYS                                                                                                  \
    {.name = "weights", .shape = "1i"},                                                                                \
    {                                                                                                                  \
        .name = "intercept", .shape = "11"                                                                             \
    }

/* Sets the state from a score that is `intercept` at the mean row and has the given weights on the columns, once
 * they are divided by `sd`. That may be NULL. */
void linear_keep(Stage *stage, const double *weights, double intercept, const Matrix *mean, const Matrix *sd);

void linear_apply(const Stage *stage, Row *row);

/* The layout, "weights" and "intercept". */
json_t *linear_describe(const Stage *stage);

/* For every learner's prepare: the output is one column, the score. */
bool learner_prepare(Stage *stage, GError **error);
