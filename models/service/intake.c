#include "models/service/intake.h"

#include "models/formats/measurements.h"
#include "models/formats/scale.h"
#include "models/pipeline/labels.h"
#include "models/store/datasets.h"

#include <math.h>

enum { MOST_WARNINGS = 20 };

static json_t *inspect_sample(const Sample *sample, bool with_values)
{
    const double *values = sample->values->data;
    long double sum = 0;
    for (size_t j = 0; j < sample->layout->width; j++)
        sum += isnan(values[j]) ? 0 : values[j];
    json_t *described = json_pack("{sn sn sn}", "sample", "subject", "label");
    json_object_update_new(described, sample_describe(sample));
    json_object_set_new(described, "shape", layout_shape(sample->layout));
    json_object_set_new(described, "sum", json_figure((double)sum));
    for (Side side = 0; side < N_SIDES; side++)
        if (sample->sides[side])
            json_object_set_new(described, side_names[side], json_text(sample_name(sample->sides[side])));
    if (with_values) {
        json_object_update_new(described, layout_to_json(sample->layout));
        json_object_set_new(described, "values", layout_values_to_json(sample->layout, values));
    }
    return described;
}

json_t *intake_inspect(const Upload *upload, bool with_values, GError **error)
{
    g_autoptr(Batch) batch = upload_read(upload, error);
    if (!batch)
        return NULL;
    g_autoptr(GError) conflict = NULL;
    g_autoptr(GPtrArray) specimens = specimens_group(batch->samples, &conflict);
    if (!specimens)
        json_append_text(batch->warnings, "%s", conflict->message);
    g_autoptr(GError) doubt = NULL;
    if (g_str_equal(batch->modality, "expression") && !batch_settle_scale(batch, &doubt))
        json_append_text(batch->warnings, "%s", doubt->message);
    json_t *samples = json_array();
    for (size_t i = 0; i < batch->samples->len; i++) {
        g_autoptr(GError) fault = NULL;
        if (json_array_size(batch->warnings) < MOST_WARNINGS &&
            !sample_check(batch->samples->pdata[i], batch->modality, &fault))
            json_append_text(batch->warnings, "%s", fault->message);
        json_array_append_new(samples, inspect_sample(batch->samples->pdata[i], with_values));
    }
    return json_pack("{ss sO so sO so}", "format", batch->format, "declared", batch->declared, "n_samples",
                     json_count(batch->samples->len), "warnings", batch->warnings, "samples", samples);
}

static json_t *write_card(const Batch *batch, const GPtrArray *specimens, const char *name)
{
    g_autoptr(GHashTable) subjects = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(json_t) covariates = json_object();
    size_t unnamed = 0;
    for (size_t i = 0; i < batch->samples->len; i++) {
        const Sample *sample = batch->samples->pdata[i];
        g_hash_table_add(subjects, (char *)sample_subject(sample));
        json_object_update_missing(covariates, sample->covariates);
        unnamed += !sample->fields[FIELD_SUBJECT];
    }
    if (unnamed > 0 && !batch->independent)
        json_append_text(batch->warnings,
                         "%zu samples name no subject; to train on them, upload a `subject` column or independent=true",
                         unnamed);
    return json_pack("{ss? ss ss so so so so so so sO sb sO}", "name", name, "modality", batch->modality, "format",
                     batch->format ? batch->format : "derived", "n_samples", json_count(batch->samples->len),
                     "n_specimens", json_count(specimens->len), "n_subjects", json_count(g_hash_table_size(subjects)),
                     "labels", labels_count_subjects(batch->samples), "covariates", json_keys(covariates), "covers",
                     layout_summarise(batch->layout), "declared", batch->declared, "independent", batch->independent,
                     "warnings", batch->warnings);
}

json_t *intake_keep(Store *store, Actor actor, const Upload *upload, Batch *batch, GError **error)
{
    g_autoptr(GPtrArray) specimens = specimens_group(batch->samples, error);
    if (!specimens || (!batch->layout && !batch_unify(batch, error)))
        return NULL;
    g_autoptr(json_t) card = write_card(batch, specimens, json_get_text(upload->options, "name"));
    json_object_set(card, "lineage", batch->lineage);
    return datasets_create(store, actor, upload, batch, card, error);
}

json_t *intake_dataset(Store *store, Actor actor, const Upload *upload, GError **error)
{
    g_autoptr(Batch) batch = upload_read(upload, error);
    return batch && batch_check(batch, error) ? intake_keep(store, actor, upload, batch, error) : NULL;
}
