/* A study's models, between the store and the engine. */
#pragma once

#include "models/pipeline/model.h"
#include "models/service/service.h"
#include "models/store/models.h"

/* With its training subjects. The second goes through the service's cache. */
Model *catalogue_read(Store *store, const char *study, const char *id, GError **error);
Model *catalogue_load(Service *service, const char *study, const char *id, GError **error);

/* Adds the artifact's digest to the product's card, and returns the new id, for g_free. */
char *catalogue_store(Store *store, Author author, const Model *model, const char *name, const Product *product,
                      GError **error);

/* Refuses a model that is no better than chance, unless the change overrides that and gives a reason. */
json_t *catalogue_activate(Store *store, Actor actor, Transition change, GError **error);

/* Of the model's latest results. */
json_t *catalogue_drift(Service *service, const char *study, const char *id, size_t latest, GError **error);
