/* The ROC curve and its area, with every subject weighing the same. */
#pragma once

#include "models/base/cohort.h"

typedef struct {
    double score;
    double weight; /* one over the number of its subject's entries */
    bool positive;
    size_t subject;
    size_t member;
} Ranked;

/* Scored members in ascending order of score. */
typedef struct {
    size_t n;
    size_t subject_limit; /* above every subject's number */
    double totals[2];     /* the weight of the negatives and of the positives */
    Ranked at[];
} Ranking;

/* Leaves out the members whose score is NaN, and those that `keep`, if given, does not mark. O(n log n). */
Ranking *ranking_new(const Cohort *cohort, const double *scores, const bool *keep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ranking, g_free)

/* Ties count one half. NaN without both classes. `draws`, if given, says how often each subject counts. O(n). */
double ranking_auc(const Ranking *ranking, const double *draws);

/* The variance of the AUC after DeLong et al. (1988), with a subject's entries summed as one cluster.
 * NaN without two subjects in each class. */
double ranking_auc_variance(const Ranking *ranking);
/* The same for the difference between two rankings of the same members. */
double ranking_auc_difference_variance(const Ranking *ranking, const Ranking *other);

/* The highest sensitivity at a false positive rate, with ties joined by a straight line. */
double ranking_sensitivity_at(const Ranking *ranking, double false_positive_rate);
