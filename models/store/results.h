/* Scores, each kept exactly as it was sent. */
#pragma once

#include "models/formats/upload.h"
#include "models/store/store.h"

/* Commits the upload, its samples, the results and their audit entries together. `scored` lists them under "results"
 * and "controls". Each has "model", and gets its "id" and "created_at" here. */
bool results_create(Store *store, Actor actor, const Upload *upload, const Batch *batch, const json_t *scored,
                    GError **error);

/* Says that a control of its batch failed. Reading adds this to a result whose control failed after it was sent. */
void result_flag_control(const json_t *result);

json_t *results_get(Store *store, const char *study, const char *id, GError **error);

/* `subject` is an id, and `filters` may hold `model` and `with`. Either may be NULL. */
json_t *results_list(Store *store, const char *study, const char *subject, const json_t *filters, Page page,
                     GError **error);
