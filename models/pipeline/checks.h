/* What makes a cohort's figures misleading, however it is validated. Each check adds warnings. */
#pragma once

#include "models/base/batch.h"
#include "models/pipeline/design.h"

/* A class with too few subjects, and a covariate, run order or date that predicts the label or the target. */
void check_labels(const Design *design, json_t *warnings);

/* A named feature that is nearly a function of the label or the target. */
void check_disguises(const Cohort *cohort, json_t *warnings);

/* Both of those for a dataset, with its duplicates and outliers, which are named. The values are looked at in `loaded`,
 * which may be a part of it. */
json_t *checks_of_upload(const Batch *dataset, const Batch *loaded);
