#include "models/store/uploads.h"

#include "models/store/subjects.h"

enum { CHUNK_BYTES = 1 << 20 };

json_t *upload_log_subjects(Change *change, const Batch *batch)
{
    json_t *subjects = json_object();
    for (size_t i = 0; i < batch->samples->len; i++) {
        const char *code = sample_subject(batch->samples->pdata[i]);
        if (json_object_get(subjects, code))
            continue;
        const char *id = change_keep(change, subject_id(change->store, change->actor.study, code));
        json_object_set_new(subjects, code, json_string(id));
        change_log(change, "subject.create", id, NULL)->if_subject_is_new = true;
        change_add(change, RECORD_SUBJECT, FIELDS(field_text(id), field_text(code), field_time(change->time)));
    }
    return subjects;
}

static void add_file(Change *change, const char *upload, size_t index, const File *file)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(file->bytes, &size);
    for (size_t start = 0; start < size; start += CHUNK_BYTES)
        change_add(change, RECORD_UPLOAD_CHUNK,
                   FIELDS(field_text(upload), field_integer((gint64)index), field_integer((gint64)start),
                          field_text(file->part), field_text(file->name),
                          field_bytes(bytes + start, MIN(size - start, CHUNK_BYTES))));
}

/* Takes the value. */
static const char *keep_json(Change *change, json_t *value)
{
    g_autoptr(json_t) taken = value;
    return change_keep(change, json_write_exact(taken));
}

const char *upload_add_records(Change *change, const Upload *upload, const Batch *batch, const json_t *subjects,
                               const char *dataset)
{
    const char *id = change_keep(change, id_new("upload"));
    json_t *fields = json_pack("{ss sO}", "modality", batch->modality, "declared", batch->declared);
    static const char *const reading_options[] = {"charset", "decimal", "date_order"};
    for (size_t i = 0; i < G_N_ELEMENTS(reading_options); i++)
        json_object_set(fields, reading_options[i], json_object_get(upload->options, reading_options[i]));
    const char *fields_text = keep_json(change, fields);
    change_add(change, RECORD_UPLOAD,
               FIELDS(field_text(id), field_text(dataset), field_text(fields_text), field_time(change->time)));
    for (size_t i = 0; i < upload->files->len; i++)
        add_file(change, id, i, upload->files->pdata[i]);
    const Layout *layout = NULL;
    const char *layout_text = NULL;
    for (size_t i = 0; i < batch->samples->len; i++) {
        const Sample *sample = batch->samples->pdata[i];
        if (!dataset && sample->layout != layout)
            layout_text = keep_json(change, layout_to_json(layout = sample->layout));
        const char *description = keep_json(change, sample_describe(sample));
        change_add(change, RECORD_SAMPLE,
                   FIELDS(field_text(id), field_integer((gint64)i),
                          field_text(json_get_text(subjects, sample_subject(sample))), field_text(description),
                          field_text(layout_text), field_bytes(sample->values->data, matrix_bytes(sample->values))));
    }
    return id;
}
