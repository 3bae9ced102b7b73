/* Learning a model's domain, with limits that are set out of fold. */
#pragma once

#include "models/pipeline/model.h"
#include "models/pipeline/validation.h"

/* Sets the model's subspaces and its "domain". `review.input` is the cohort as it was uploaded; its outliers are named,
 * and set no limit. */
bool domain_learn(Model *model, const Validation *validation, const Review *review, GError **error);
