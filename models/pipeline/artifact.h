/* A model as a safetensors file: its states as F64 tensors, and everything else as JSON in the metadata.
 * A loaded model gives the same bits. */
#pragma once

#include "models/pipeline/model.h"

GBytes *artifact_write(const Model *model);

/* Checks every size and shape. */
Model *artifact_read(GBytes *artifact, GError **error);
