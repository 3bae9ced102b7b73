/* The controls of an upload that is being scored. */
#pragma once

#include "models/pipeline/model.h"
#include "models/store/store.h"

typedef struct {
    Store *store;
    const char *study;
    const Model *model;
    json_t *identity; /* of the model */
} Assay;

/* Judges each specimen of a control material, and returns the list. */
json_t *quality_judge(Assay assay, const GPtrArray *specimens, GError **error);

/* Flags the results whose batch has a failed control, among these or stored earlier. A control without a batch stands
 * for its whole upload, and so does any for a result without one. */
bool quality_flag(Assay assay, const json_t *controls, const json_t *results, GError **error);
