/* Trained models, their versions and their states: candidate, active or retired. */
#pragma once

#include "models/store/jobs.h"

/* Stores the next version of that name as a candidate and finishes the job, or does neither. */
bool models_create(Store *store, const Job *job, const Product *product, const char *name, GBytes *artifact,
                   GError **error);

/* Activating a model retires the active version of its name. `reason` may be NULL. */
json_t *models_set_state(Store *store, Actor actor, const char *id, const char *state, const char *reason,
                         GError **error);

/* With the findings, which name the training subjects, or without. */
json_t *models_get(Store *store, const char *study, const char *id, bool with_findings, GError **error);

/* `filters` may hold `name` and `state`. */
json_t *models_list(Store *store, const char *study, const json_t *filters, Page page, GError **error);

/* A list of {"id", "name", "version", "state"}: of the active models, or of the one that `reference` means. That is
 * the model with that id, or else the active version of that name, or else its latest. */
json_t *models_find(Store *store, const char *study, const char *reference, GError **error);

GBytes *models_artifact(Store *store, const char *study, const char *id, GError **error);
