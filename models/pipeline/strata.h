/* The labels that took no part in training, such as asymptomatic subjects, as the model sees them. */
#pragma once

#include "models/pipeline/design.h"
#include "models/pipeline/model.h"

typedef struct {
    Design *design;  /* one specimen of each such subject; NULL where there are none */
    json_t *members; /* what the model made of each */
} Strata;

void strata_clear(Strata *strata);

/* Scores them. Adds to the findings "left_out": each label's calls and stages, tested against the covariates. Where the
 * `trained` members have stages, it also adds "stages": their counts for every label. */
Strata strata_find(const Model *model, const Batch *dataset, const Design *design, const json_t *trained,
                   json_t *findings);
