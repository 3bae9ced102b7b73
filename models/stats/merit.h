/* Figures of merit from held-out predictions. docs/validation.md gives the methods. */
#pragma once

#include "models/stats/roc.h"

/* One row for each repeat and one column for each member; NaN where that repeat did not score it. */
typedef struct {
    const Cohort *cohort;
    Matrix *scores;
    Matrix *probabilities; /* of the positive class, which is called from 0.5 up */
} Predictions;

/* Nothing scored yet. The cohort is borrowed. */
Predictions *predictions_new(const Cohort *cohort, size_t repeats);
void predictions_free(Predictions *predictions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Predictions, predictions_free)

/* A ranking for each repeat, of the members that `keep` marks, or of all for NULL. */
GPtrArray *predictions_rank(const Predictions *predictions, const bool *keep);

/* The mean of the repeats' AUCs, leaving out any that scored one class alone. */
double rankings_auc(const GPtrArray *rankings, const double *draws);

/* A member's mean over the repeats that scored it, in one of the two matrices. */
double predictions_mean(const Matrix *predicted, size_t member);

/* All figures, for the members that `keep` marks. `classes` names the negative and the positive class. */
json_t *merit_describe(const Predictions *predictions, const bool *keep, const char *const *classes);

/* The figures that every result repeats. */
json_t *merit_brief(const json_t *merit);
