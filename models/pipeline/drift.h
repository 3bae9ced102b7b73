/* Whether new samples as a whole have moved away from the training data, even where each is within the limits. */
#pragma once

#include "models/pipeline/model.h"

/* {"n", "tenth", "median", "ninetieth"} of training values, which it reorders, from that many specimens. */
json_t *drift_reference(double *values, size_t n, size_t specimens);

/* For a list of outcomes: how many were indeterminate and why, and for the distances, the leading components and the
 * score, whether too many lie beyond the outer tenths of training. Training subjects are left out. */
json_t *drift_describe(const Model *model, const json_t *outcomes);
