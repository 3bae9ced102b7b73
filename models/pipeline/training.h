/* From a dataset and a request to a validated model. The same inputs give the same bits on any number of threads. */
#pragma once

#include "models/pipeline/strata.h"
#include "models/pipeline/validation.h"

/* The fields of a request to train. */
extern const Param training_params[];

typedef struct {
    const Batch *dataset;
    json_t *request;
    Recipe *recipe;
    Plan *plan;
    Design *design;
    GPtrArray *subgroups; /* of Levels */
    size_t seed;
} Training;

/* Checks all that can be checked without the dataset's values, which need not be loaded. `request` is resolved
 * against training_params. The dataset is borrowed. */
Training *training_new(const Batch *dataset, const json_t *request, GError **error);
void training_free(Training *training);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Training, training_free)

typedef struct {
    Model *model;
    json_t *card;     /* what the model is and how good: nothing in it names a subject */
    json_t *findings; /* likewise */
    json_t *members;  /* what was found for each member of the design's cohort, in its order */
    Strata strata;
} Trained;

Trained *training_run(const Training *training, Progress progress, GError **error);
void trained_free(Trained *trained);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trained, trained_free)
