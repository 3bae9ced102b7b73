/* Splits and permutations of a cohort. None of them ever divides a group, and so none divides a subject. */
#pragma once

#include "models/base/cohort.h"
#include "models/base/random.h"

#define NEVER_HELD_OUT SIZE_MAX

typedef struct {
    size_t n_folds;
    size_t fold[]; /* the one that holds each member out */
} Split;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Split, g_free)

/* At most `folds` folds, fewer where there are fewer groups, that share each class's subjects as evenly as the
 * groups allow, or the range of a target. O(groups * folds). */
Split *split_stratified(const Cohort *cohort, size_t folds, Random random);

/* A fold for each group. */
Split *split_leave_one_out(const Cohort *cohort);

/* One fold, with about that share of each class's subjects. */
Split *split_hold_out(const Cohort *cohort, double share, Random random);

/* Marks the members that a fold holds out, or those that it trains on. For g_free. */
bool *split_mask(const Split *split, const Cohort *cohort, size_t fold, bool held_out);

/* The smallest number of subjects of a class that any fold leaves to train on, and that class. */
size_t split_fewest_training(const Split *split, const Cohort *cohort, int *label);

/* The subjects with a member in that class among those that `keep` marks; -1 is any class, and NULL every member. */
size_t cohort_count_subjects(const Cohort *cohort, int label, const bool *keep);
size_t cohort_count_groups(const Cohort *cohort);

/* Shuffles the labels, or the targets, between units that are exchangeable if there is no signal. Groups of one class
 * trade labels with each other; in a mixed group, subjects of one class do; in a mixed subject, its members do. */
void permute_labels(Cohort *cohort, Random random);
