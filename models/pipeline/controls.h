/* Control materials: rows whose `role` is qc. They are scored to watch the assay, and never diagnosed. */
#pragma once

#include "models/pipeline/model.h"

/* A specimen's covariate `batch` as a JSON string, or NULL. */
json_t *specimen_batch(const GPtrArray *specimen);

/* {"material", "samples", "batch", "score", "target", "low", "high", "passed", "reason"}. A control fails where the
 * model cannot vouch for it, where it is not called as its label says, or where its score leaves the limits set by
 * the first runs of that material that passed. `earlier` lists controls, the oldest first. */
json_t *control_judge(const Model *model, const GPtrArray *specimen, const json_t *earlier, GError **error);

/* Judges those among a dataset's specimens in turn, and warns of failures. NULL where there is none. */
json_t *controls_chart(const Model *model, const GPtrArray *specimens, json_t *warnings);
