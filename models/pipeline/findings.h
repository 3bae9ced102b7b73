/* The tables that describe a trained model's cohort. Each subject counts once in each class. */
#pragma once

#include "models/pipeline/covariates.h"
#include "models/pipeline/validation.h"

/* Each named feature by class, with a t-test. NULL for a layout without names or with hundreds of them. */
json_t *findings_group_means(const Cohort *features, const char *const *classes);

/* The mean row of each class, with the layout. */
json_t *findings_class_means(const Cohort *cohort, const char *const *classes);

/* The out-of-fold scores by class, with t and Mann-Whitney tests. */
json_t *findings_scores(const Predictions *predictions, const char *const *classes);

/* Within each class, the out-of-fold score against a covariate: Pearson's r for numbers, and t and Mann-Whitney tests
 * for two levels. NULL for other covariates. */
json_t *findings_score_against(const Predictions *predictions, const Levels *levels, const char *const *classes);

/* What the final search chose, and how every candidate fared. NULL without a search. */
json_t *findings_search(const Recipe *recipe, const Validation *validation);

/* Where a step selects: {"selected": the features that the last such step keeps, with how often the folds chose each;
 * "biotypes"}. */
json_t *findings_selection(const GPtrArray *stages, const Validation *validation);

/* For a search among learners: each one's merit on the same folds, at its own boundary. Otherwise NULL. */
json_t *findings_comparison(const Recipe *recipe, const Validation *validation, const char *const *classes);

/* Adds the subjects that a stored model's findings name to a set, which is an object. */
void findings_add_subjects(const json_t *findings, json_t *subjects);
