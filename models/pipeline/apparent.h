/* The papers' own protocols. They flatter a model, so they are reported apart from its merit. */
#pragma once

#include "models/pipeline/fit.h"

/* An object with the figures of each protocol that the plan asks for, at the learner's own boundary.
 * `final` is the fit on the whole cohort. */
json_t *apparent_describe(const Problem *problem, const Cohort *cohort, const Fit *final, const char *const *classes,
                          Random random, GError **error);
