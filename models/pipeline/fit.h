/* Fitting a recipe on one set of training subjects, searches included. Nothing here sees any other subject. */
#pragma once

#include "models/pipeline/search.h"
#include "models/stats/calibration.h"

typedef struct {
    size_t candidate;
    GPtrArray *stages; /* from the problem's first part to the learner */
    Cohort *features;  /* the training cohort as the learner saw it; it must not outlive that cohort */
    Cohort *staged;    /* what the search saw, which `features` may be a view of */
    Trial *trials;     /* of each candidate, or NULL without a search */
} Fit;

/* Chooses a candidate as the plan says, and fits it. */
Fit *fit_new(const Problem *problem, const Cohort *training, Random random, GError **error);
/* One candidate; with EVERY_CANDIDATE, it searches. */
Fit *fit_candidate(const Problem *problem, size_t candidate, const Cohort *training, Random random, GError **error);
void fit_free(Fit *fit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fit, fit_free)

/* In a search among learners, the best setting of one of them, fitted on the features of the winner. */
Stage *fit_rival(const Problem *problem, const Fit *fit, size_t option, Random random, GError **error);

/* Writes the scores of each member that `wanted` marks, or of all for NULL. */
bool fit_score(const Fit *fit, const Cohort *cohort, const bool *wanted, double *scores, GError **error);

/* The same, and if `distances` is given, writes in each one's row how far its features lie from those of training. */
bool fit_survey(const Fit *fit, const Cohort *cohort, const bool *wanted, double *scores, Matrix *distances,
                GError **error);

/* A calibration and a threshold for a candidate, from refits on inner folds that played no part in choosing it. */
bool fit_calibrate(const Problem *problem, size_t candidate, const Cohort *training, Random random,
                   Calibration *calibration, GError **error);
