/* How a model is to be validated. */
#pragma once

#include "models/stats/decision.h"
#include "models/stats/splits.h"

typedef enum { SCHEME_K_FOLD, SCHEME_LEAVE_ONE_OUT, SCHEME_HOLD_OUT } Scheme;

typedef struct {
    json_t *fields; /* all of it, with the defaults filled in */
    Scheme scheme;
    size_t folds, repeats, permutations, inner_folds;
    double test_fraction;
    bool nested_calibration, learning_curve;
    ThresholdRule threshold;
    enum { SEARCH_NESTED, SEARCH_STAGED, SEARCH_RANKED } search;
    const char *group_by; /* or NULL */
} Plan;

extern const Param plan_params[];

/* The request's choices over the recipe's defaults. A `threshold` may be NULL; any but 0.5 needs nested calibration. */
Plan *plan_parse(const json_t *defaults, const json_t *requested, const json_t *threshold, GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* One repeat's split. */
Split *plan_split(const Plan *plan, const Cohort *cohort, Random random);

/* A split within a training fold: by group where every inner fold then keeps every class, and otherwise by subject. */
Split *plan_inner_split(const Plan *plan, const Cohort *training, Random random);

/* The fewest subjects of a class that a fold can be trained on. */
#define FEWEST_TRAINING_SUBJECTS 2
