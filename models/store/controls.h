/* The runs of control materials. results_create stores them. */
#pragma once

#include "models/store/store.h"

/* What a material's limits come from: the model's own dataset's controls, and then that material's first runs here
 * that passed. */
json_t *controls_baseline(Store *store, const char *study, const char *model, const char *material, GError **error);

/* The set of the batches in which a control failed under that model. */
json_t *controls_failed_batches(Store *store, const char *study, const char *model, GError **error);

/* `filters` may hold `batch` and `material`. */
json_t *controls_list(Store *store, const char *study, const char *model, const json_t *filters, Page page,
                      GError **error);
