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
    json_decref(batch->lineage);
    json_decref(batch->warnings);
    g_free(batch);
}

static void retain(GPtrArray *samples, GHashTable *kept)
{
    guint n = 0;
    for (guint i = 0; i < samples->len; i++) {
        g_autoptr(Sample) sample = g_steal_pointer(&samples->pdata[i]);
        sample->position = n;
        if (g_hash_table_contains(kept, sample))
            samples->pdata[n++] = g_steal_pointer(&sample);
    }
    g_ptr_array_set_size(samples, (gint)n);
}

void batch_retain(Batch *batch, GHashTable *kept)
{
    retain(batch->samples, kept);
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < batch->samples->len; i++)
        for (Side side = 0; side < N_SIDES; side++)
            g_hash_table_add(used, (Sample *)((const Sample *)batch->samples->pdata[i])->sides[side]);
    retain(batch->sides, used);
}

static char *without_spaces(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    return g_strjoinv("", words);
}

bool declarations_agree(const char *a, const char *b)
{
    g_autofree char *first = without_spaces(a);
    g_autofree char *second = without_spaces(b);
    return text_alike(first, second);
}

bool declarations_merge(json_t *declared, const json_t *fields, GError **error)
{
    for (const Param *param = declaration_params; param->name; param++) {
        const char *earlier = json_get_text(declared, param->name);
        const char *later = json_get_text(fields, param->name);
        if (earlier && later && !declarations_agree(earlier, later))
            return fail(error, ERROR_INVALID, "`%s` is \"%s\", but \"%s\" is expected", param->name, later, earlier);
        if (later && !earlier)
            json_object_set_new(declared, param->name, json_string(later));
    }
    return true;
}
