/* Held-out scores and probabilities. */
#pragma once

#include "models/stats/roc.h"

/* Folds share training subjects, so their errors are correlated and a plain standard error is too small. */
#define CROSS_VALIDATION_WIDENING 1.3

/* A row for each repeat. In it, each member has one number, or one for each of more than two classes; they are NaN
 * where that repeat did not score it. */
typedef struct {
    Cohort *cohort;
    size_t width; /* numbers for each member */
    Matrix *scores;
    Matrix *probabilities;
    Matrix *calls;   /* the class; NULL where that is the most probable one */
    double widening; /* of standard errors; 1 where one frozen model made all the scores */
} Predictions;

/* Nothing scored yet. They hold a view of the cohort. */
Predictions *predictions_new(const Cohort *cohort, size_t repeats);
void predictions_free(Predictions *predictions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Predictions, predictions_free)

/* The class that probabilities call: of two, the positive from the threshold up, and otherwise the most probable. */
int call_from(const double *probabilities, size_t width, double threshold);
int predictions_call(const Predictions *predictions, size_t repeat, size_t member);

/* Of more than two classes, one as the positive class against all the others. */
Predictions *predictions_against_rest(const Predictions *predictions, int label);

/* For two classes: a ranking for each repeat, of the members that `keep` marks, or of all for NULL. */
GPtrArray *predictions_rank(const Predictions *predictions, const bool *keep);

size_t rankings_count_subjects(const GPtrArray *rankings);
/* The mean of the repeats' AUCs, leaving out any that scored one class alone. */
double rankings_auc(const GPtrArray *rankings, const double *draws);

/* One column's mean over the repeats that scored it. */
double predictions_mean(const Matrix *predicted, size_t column);

/* The mean of the values that are not NaN. */
typedef struct {
    double sum, count;
} Mean;

void mean_add(Mean *mean, double value);
double mean_value(Mean mean);
