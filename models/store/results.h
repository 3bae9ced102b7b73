/* Scores, each kept exactly as it was sent. */
#pragma once

#include "models/formats/upload.h"
#include "models/store/store.h"

/* Commits the upload, its samples, the results and their audit entries together. Each result has "subject" and
 * "model", and gets its "id" and "created_at" here. */
bool results_create(Store *store, Actor actor, const Upload *upload, const Batch *batch, json_t *results,
                    GError **error);

json_t *results_get(Store *store, const char *study, const char *id, GError **error);

/* `subject` is an id and `model` an id or a name; either may be NULL. */
json_t *results_list(Store *store, const char *study, const char *subject, const char *model, Page page,
                     GError **error);
