/* Cross-validation, the permutation test and the final fit, spread over all cores. */
#pragma once

#include "models/pipeline/learning.h"

/* Told the share of the work that is done, by one thread at a time. */
typedef struct {
    void (*report)(void *context, double share);
    void *context;
} Progress;

static inline void progress_report(Progress progress, double share)
{
    if (progress.report)
        progress.report(progress.context, share);
}

typedef struct {
    Predictions *predictions; /* all out of fold */
    GPtrArray *rivals;        /* the same for each learner of a search among several, on the same folds */
    json_t *features;         /* for each feature that was selected, the number of folds in which it was */
    size_t *chosen;           /* for each candidate, the number of folds that chose it */
    size_t folds;             /* over all repeats */
    Matrix *null_aucs;        /* one for each permutation; NaN where no split of its labels could be trained on */
    Matrix *distances;        /* of each member's features from those of its fold's training, in the first repeat */
    Learning *learning;       /* or NULL */
    Fit *final;               /* on the whole cohort */
} Validation;

/* The split that a repeat will use. */
Split *validation_split(const Plan *plan, const Cohort *cohort, size_t repeat, Random random);

typedef struct {
    const Split *split;
    size_t fold, repeat;
    Random random;
    bool calibrates;   /* a permutation needs the scores alone */
    Matrix *distances; /* or NULL; see fit_survey */
} Fold;

/* Fits on what a fold keeps of the predictions' cohort, and writes into its repeat what it holds out. */
Fit *validation_fold(const Problem *problem, Fold fold, const Predictions *predictions, GError **error);

/* The outcome borrows the cohort. */
Validation *validation_run(const Problem *problem, const Cohort *cohort, Random random, Progress progress,
                           GError **error);
void validation_free(Validation *validation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Validation, validation_free)

/* The share of labellings, the true one included, that reach its AUC. NaN without permutations. */
double validation_permutation_p(const Validation *validation);
