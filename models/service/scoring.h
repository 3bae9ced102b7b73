/* From an upload to stored results. */
#pragma once

#include "models/formats/upload.h"
#include "models/pipeline/model.h"
#include "models/service/service.h"

/* Runs every active model that fits the upload, or the one that `reference` names, and commits the results before it
 * returns {"results", "skipped"}. A model fits only if it can score every specimen. */
json_t *scoring_run(Service *service, const Access *access, const Upload *upload, const char *reference,
                    GError **error);

Model *scoring_load_model(Service *service, const char *study, const char *id, GError **error);

/* The models that a reference stood for when it was looked up. */
typedef struct Selection Selection;
void selection_unref(Selection *selection);
