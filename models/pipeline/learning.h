/* The learning curve: each fold's chosen candidate, refitted on a quarter and a half of that fold's training subjects.
 */
#pragma once

#include "models/pipeline/fit.h"

typedef struct {
    Predictions *predictions; /* a row for each size */
    Matrix *subjects;         /* a row for each fold, with how many each size had; NaN where it could not be fitted */
} Learning;

Learning *learning_new(const Cohort *cohort, size_t folds);
void learning_free(Learning *learning);

/* For one fold, whose members `held_out` marks. */
void learning_add_fold(const Learning *learning, const Problem *problem, const Fit *fit, size_t fold,
                       const bool *held_out, Random random);

/* A list of {"n_subjects", FIGURE}, which ends with the first repeat of the predictions from whole folds. */
json_t *learning_describe(const Learning *learning, const Predictions *whole);
