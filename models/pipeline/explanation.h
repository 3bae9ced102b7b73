/* What moved a score: each feature or band in turn is put back to its training mean, and the sample is scored again.
 * That is done at the last stage whose input a reader can name, so before any PCA, wavelet or map. */
#pragma once

#include "models/pipeline/model.h"

/* Sets BASELINE from the training cohort as it goes into that stage. */
void explanation_learn(Model *model, const Cohort *training);
bool explanation_suits(const Model *model);

/* The largest contributions to one of the scores, or NULL where the model has no baseline. `inputs` has what went into
 * each stage. */
json_t *explanation_describe(const Model *model, const GPtrArray *specimen, const GPtrArray *inputs, size_t which,
                             double score);
