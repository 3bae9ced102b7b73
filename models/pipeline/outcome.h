/* One specimen through a model: its score, or why the model cannot vouch for it. */
#pragma once

#include "models/pipeline/model.h"

#include <math.h>

#define CALL_INDETERMINATE "indeterminate"

typedef struct {
    double prevalence; /* at which the probability of two classes is given; NaN for the model's own */
    bool explanation;
} Wishes;

#define PLAIN_SCORE ((Wishes){NAN, false})

/* {"score", "probability", "call", "flags", "details"} and what else the model has, for the replicates of a specimen.
 */
json_t *model_score(const Model *model, const GPtrArray *specimen, Wishes wishes, GError **error);

static inline bool outcome_is_indeterminate(const json_t *outcome)
{
    return !json_is_number(json_object_get(outcome, "score"));
}
