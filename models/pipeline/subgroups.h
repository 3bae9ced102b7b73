/* The merit within the subgroups of a covariate. */
#pragma once

#include "models/base/random.h"
#include "models/pipeline/covariates.h"
#include "models/stats/merit.h"

/* The Levels that a request's list asks for: covariates by name, or {"covariate", "cuts"}. Without a list, those of
 * every suitable covariate. */
GPtrArray *subgroups_parse(const Cohort *cohort, const json_t *requested, GError **error);

/* Each subgroup's merit, and the bootstrap test between each pair. A class in which nobody has the covariate, as
 * controls have no EDSS, is shared whole by every subgroup. */
json_t *subgroups_describe(const Predictions *predictions, const GPtrArray *covariates, const char *const *classes,
                           Random random);
