/* A fitted recipe, ready to score. Read-only, so any number of threads may share it. */
#pragma once

#include "models/base/batch.h"
#include "models/pipeline/chain.h"
#include "models/stats/calibration.h"

#define FLAG_MISSING "missing-values"

typedef struct {
    GPtrArray *stages;
    Calibration calibration;
    Matrix *usually_missing; /* 1 for the cells of its needs that most training samples lacked, and 2 where all did;
                                NULL for none */
    bool *used;              /* marks the features of its needs that reach the learner; NULL where all do */
    bool *decisive;          /* where all do, marks those that a step selected; NULL where none does */
    json_t *about; /* "recipe" without searches, "layout", "classes" (negative first, or the target alone), "declared"
                      and "merit" */
} Model;

/* Takes the stages and `about`. Models are counted by reference. */
Model *model_new(GPtrArray *stages, Calibration calibration, json_t *about);
Model *model_ref(Model *model);
void model_unref(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_unref)

const char *model_modality(const Model *model);

/* What a sample has to cover: the training layout, less what a leading crop drops. */
const Layout *model_needs(const Model *model);

/* The names of the features that it uses; NULL where it has none, or thousands. */
json_t *model_features(const Model *model);
/* What it is and how good, as far as the model itself knows. */
json_t *model_card(const Model *model);

/* Fails, saying why, where the upload declares another assay, specimen type, unit or scale than the model's. */
bool model_accepts(const Model *model, const Batch *batch, GError **error);

/* {"score", "probability"}, or for more than two classes "scores" and "probabilities" by class; for a target, "score",
 * "prediction" and "interval". */
json_t *model_describe_scores(const Model *model, const double *scores, const double *probabilities);

/* {"score", "probability", "call", "flags", "details"} for the replicates of one specimen. It is
 * indeterminate where they lack more than a fifth of the values that training samples had. */
json_t *model_score(const Model *model, const GPtrArray *specimen, GError **error);
