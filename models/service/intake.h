/* Uploads that are not scored: looked at, or kept as a dataset. */
#pragma once

#include "models/formats/upload.h"
#include "models/store/store.h"

/* What was read, with warnings for whatever would stop it from being kept. Stores nothing. */
json_t *intake_inspect(const Upload *upload, bool with_values, GError **error);

/* `name` may be NULL. */
json_t *intake_dataset(Store *store, Actor actor, const Upload *upload, const char *name, GError **error);
