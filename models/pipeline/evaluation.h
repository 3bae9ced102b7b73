/* External validation: a frozen model on a cohort that it never saw. */
#pragma once

#include "models/pipeline/design.h"
#include "models/pipeline/model.h"

extern const Param evaluation_params[];

typedef struct {
    const Model *model, *rival; /* borrowed; the rival may be NULL */
    Design *design;
    json_t *card, *findings, *members; /* once it has run */
} Evaluation;

/* Checks all that can be checked without the dataset's values. `request` is resolved against evaluation_params. */
Evaluation *evaluation_new(const Model *model, const Model *rival, const Batch *dataset, const json_t *request,
                           GError **error);
void evaluation_free(Evaluation *evaluation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evaluation, evaluation_free)

/* Fails where a model was trained on one of the measurements. Indeterminate specimens are counted, and take no part in
 * the merit. */
bool evaluation_run(Evaluation *evaluation, GError **error);
