/* Looking a recipe over before it is fitted, and its stages afterwards. */
#pragma once

#include "models/pipeline/chain.h"

/* Finds what it can without values: steps that do not fit the layout or the cohort's size, in every setting, and side
 * files that are needed and absent. Warns of side files that no step uses. `share` of the cohort is fitted on. */
bool recipe_check(const Recipe *recipe, const Cohort *cohort, double share, json_t *warnings, GError **error);

/* Where a review has to start: at `wanted`, unless a stage before it reviews, and then at 0. */
size_t chain_first_reviewed(const GPtrArray *stages, size_t wanted);

/* Adds each stage's findings under its name. */
void chain_describe(const GPtrArray *stages, json_t *findings);

/* The same, and more. `review.input` is what goes into the stage `first`; from there on, the
 * stages that can review their training cohort do, and their details go to its members. */
bool chain_review(const GPtrArray *stages, size_t first, Review review, GError **error);
