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

static void add_pixels(Change *change, const char *upload, size_t position, const GArray *views)
{
    gint64 chunk = 0;
    for (size_t v = 0; v < views->len; v++) {
        size_t size = 0;
        const char *bytes = g_bytes_get_data(g_array_index(views, ImageView, v).pixels, &size);
        for (size_t start = 0; start < size; start += CHUNK_BYTES, chunk++)
            change_add(change, RECORD_SAMPLE_PIXELS,
                       FIELDS(field_text(upload), field_integer((gint64)position), field_integer(chunk),
                              field_bytes(bytes + start, MIN(size - start, CHUNK_BYTES))));
    }
}

/* Takes the value. */
static const char *keep_json(Change *change, json_t *value)
{
    g_autoptr(json_t) taken = value;
    return change_keep(change, json_write_exact(taken));
}

/* Side files come after the samples, which name them by position. One that a single subject uses is that subject's. */
static void add_samples(Change *change, const char *upload, const Batch *batch, const json_t *subjects)
{
    size_t n = batch->samples->len;
    g_autofree const char **owners = g_new0(const char *, n + batch->sides->len);
    const Layout *layout = NULL;
    const char *layout_text = NULL;
    for (size_t i = 0; i < n + batch->sides->len; i++) {
        const Sample *sample = i < n ? batch->samples->pdata[i] : batch->sides->pdata[i - n];
        json_t *description = sample_describe(sample);
        owners[i] = i < n ? json_get_text(subjects, sample_subject(sample)) : owners[i];
        for (Side side = 0; side < N_SIDES; side++)
            if (sample->sides[side]) {
                size_t position = n + sample->sides[side]->position;
                json_object_set_new(description, side_names[side], json_count(position));
                owners[position] = !owners[position] || owners[position] == owners[i] ? owners[i] : "";
            }
        json_object_set_new(description, "views", sample->views ? images_describe(sample->views) : NULL);
        if (sample->views && batch->layout)
            add_pixels(change, upload, i, sample->views);
        bool own_layout = i >= n || !batch->layout;
        if (own_layout && sample->layout != layout)
            layout_text = keep_json(change, layout_to_json(layout = sample->layout));
        const char *description_text = keep_json(change, description);
        change_add(change, RECORD_SAMPLE,
                   FIELDS(field_text(upload), field_integer((gint64)i),
                          field_text(owners[i] && *owners[i] ? owners[i] : NULL), field_text(description_text),
                          field_text(own_layout ? layout_text : NULL),
                          field_bytes(sample->values->data, matrix_bytes(sample->values))));
    }
}

const char *upload_add_records(Change *change, const Upload *upload, const Batch *batch, const json_t *subjects,
                               const char *dataset)
{
    const char *id = change_keep(change, id_new("upload"));
    json_t *fields = json_pack("{ss sO}", "modality", batch->modality, "declared", batch->declared);
    for (const Param *option = reading_params; option->name; option++)
        json_object_set(fields, option->name, json_object_get(upload->options, option->name));
    const char *fields_text = keep_json(change, fields);
    change_add(change, RECORD_UPLOAD,
               FIELDS(field_text(id), field_text(dataset), field_text(fields_text), field_time(change->time)));
    for (size_t i = 0; i < upload->files->len; i++)
        add_file(change, id, i, upload->files->pdata[i]);
    add_samples(change, id, batch, subjects);
    return id;
}
