/* A model as a safetensors file: its states as F64 tensors, and everything else as JSON in the metadata.
 * A loaded model gives the same bits. */
#pragma once

#include "models/pipeline/model.h"

/* The texts in `envelope`, which may be NULL, come first in the metadata, in their order. */
GBytes *artifact_write(const Model *model, json_t *envelope);

/* Checks every size and shape. `envelope`, if given, gets the metadata. */
Model *artifact_read(GBytes *artifact, json_t **envelope, GError **error);
