/* A run of fitted stages. */
#pragma once

#include "models/pipeline/recipe.h"

/* An array that owns its stages. */
GPtrArray *chain_new(void);

/* The last stage that chooses among the columns, or NULL. */
const Stage *chain_last_selector(const GPtrArray *chain);

/* Fits one part with a candidate's setting, on the random stream that belongs to that part. */
Stage *part_fit(const Recipe *recipe, size_t part, size_t candidate, const Cohort *training, Random random,
                GError **error);

/* Fits the parts in `parts`, each on the output of the one before, and appends them to the chain. Returns what the last
 * step among them makes of the cohort; that may be a view of it. A learner is fitted but not applied. */
Cohort *chain_fit(GPtrArray *chain, const Recipe *recipe, Span parts, size_t candidate, const Cohort *training,
                  Random random, GError **error);

/* What some fitted stages make of a cohort; that may be a view of it. */
Cohort *chain_apply(const GPtrArray *chain, Span stages, const Cohort *cohort, GError **error);
