/* Choosing among a recipe's candidates, within one set of training subjects. */
#pragma once

#include "models/learners/trial.h"
#include "models/pipeline/chain.h"
#include "models/pipeline/plan.h"

/* What is left to do once the recipe's fixed parts have run. */
typedef struct {
    const Recipe *recipe;
    const Plan *plan;
    size_t first; /* part */
} Problem;

/* Each returns the trial of every candidate, for g_free; TRIAL_NONE for one that was not tried. `training` is what goes
 * into the problem's first part. */

/* Refits every part in the inner folds. */
Trial *search_nested(const Problem *problem, const Cohort *training, Random random, GError **error);

/* The first round of a ranked search. It fits each setting of the steps once, and tries the learner's first setting on
 * what they make. Where a lone searched step can rehearse, that stands in. `best` gets the winner. */
Trial *search_steps(const Problem *problem, const Cohort *training, Random random, size_t *best, GError **error);
/* The second round: each setting of the learner, on the features of that winner. */
bool search_learner(const Problem *problem, size_t winner, const Cohort *features, Random random, Trial *trials,
                    GError **error);

/* The best grade among those tried, ties going to the lower loss. */
size_t search_best(const Trial *trials, Span among);
