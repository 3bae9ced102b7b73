#include "models/base/batch.h"

const Param declaration_params[] = {DECLARATION_PARAMS, {0}};

Batch *batch_new(const char *modality)
{
    Batch *batch = g_new(Batch, 1);
    *batch = (Batch){.modality = g_strdup(modality),
                     .samples = samples_new(),
                     .sides = samples_new(),
                     .declared = json_object(),
                     .warnings = json_array()};
    return batch;
}

void batch_free(Batch *batch)
{
    if (!batch)
        return;
    g_free(batch->modality);
    g_free(batch->format);
    g_ptr_array_unref(batch->samples);
    g_ptr_array_unref(batch->sides);
    layout_unref(batch->layout);
    json_decref(batch->declared);
    json_decref(batch->warnings);
    g_free(batch);
}

bool declarations_merge(json_t *declared, const json_t *fields, GError **error)
{
    for (const Param *param = declaration_params; param->name; param++) {
        const char *earlier = json_get_text(declared, param->name);
        const char *later = json_get_text(fields, param->name);
        if (earlier && later && !text_alike(earlier, later))
            return fail(error, ERROR_INVALID, "`%s` is \"%s\", but \"%s\" is expected", param->name, later, earlier);
        if (later && !earlier)
            json_object_set_new(declared, param->name, json_string(later));
    }
    return true;
}
