#include "models/formats/upload.h"

#include "models/base/limits.h"
#include "models/base/parallel.h"
#include "models/formats/dates.h"
#include "models/formats/reader.h"
#include "models/formats/sheet.h"

typedef struct {
    const Upload *upload;
    GPtrArray *data; /* the files that hold samples */
    const File *sheet;
    Batch **batches; /* one for each of those */
} Reading;

static bool run_reader(const Upload *upload, const File *file, Batch *batch, GError **error)
{
    g_autoptr(Table) table = NULL;
    Source source = {file, upload->options, NULL, batch};
    for (const Reader *const *next = all_readers; *next; next++) {
        const Reader *reader = *next;
        if (reader->modality && !g_str_equal(reader->modality, upload->modality))
            continue;
        if (reader->tabular && !table) {
            source.table = table = table_read(file->bytes, upload->options, error);
            if (!table)
                return false;
        }
        if (reader->detect(&source)) {
            batch->format = g_strdup(reader->name);
            return reader->read(&source, error);
        }
    }
    return fail(error, ERROR_INVALID,
                "it is in no known form for the modality %s; a table needs a header with `sample` and the positions on "
                "the axis, or the axis in its first column",
                upload->modality);
}

/* A sample without an id takes the upload's, or its file's, or else a new one, so that it is nobody else's. */
static bool name_sample(Sample *sample, const Upload *upload, const File *file, GError **error)
{
    g_autofree char *stem = *file->name ? file_stem(file) : g_uuid_string_random();
    const char *given = json_get_text(upload->options, "sample");
    sample->file = *file->name ? g_strdup(file->name) : NULL;
    return sample_name(sample) || sample_set_field(sample, FIELD_SAMPLE, given ? given : stem, error);
}

static bool read_file(void *context, size_t index, GError **error)
{
    const Reading *reading = context;
    const File *file = reading->data->pdata[index];
    Batch *batch = reading->batches[index] = batch_new(reading->upload->modality);
    bool sound = run_reader(reading->upload, file, batch, error);
    for (size_t i = 0; sound && i < batch->samples->len; i++)
        sound = name_sample(batch->samples->pdata[i], reading->upload, file, error);
    return sound || fail_within(error, "%s: ", file_title(file));
}

/* The sheet comes in the part `samples`, or among other files under that name. */
static bool sort_files(Reading *reading, const GPtrArray *files, GError **error)
{
    for (size_t i = 0; i < files->len; i++) {
        File *file = files->pdata[i];
        g_autofree char *stem = file_stem(file);
        bool data = g_str_equal(file->part, "data");
        bool sheet = g_str_equal(file->part, "samples");
        if (!data && !sheet)
            return fail(error, ERROR_INVALID, "unknown part `%.100s`; files go in `data` and `samples`", file->part);
        bool parts_have_sheet = false;
        for (size_t k = 0; data && g_ascii_strcasecmp(stem, "samples") == 0 && k < files->len; k++)
            parts_have_sheet |= g_str_equal(((const File *)files->pdata[k])->part, "samples");
        sheet |= g_ascii_strcasecmp(stem, "samples") == 0 && files->len > 1 && !parts_have_sheet;
        if (sheet && reading->sheet)
            return fail(error, ERROR_INVALID, "%s is a second sample sheet; send one", file_title(file));
        if (sheet)
            reading->sheet = file;
        else
            g_ptr_array_add(reading->data, file);
    }
    return reading->data->len > 0 ||
           fail(error, ERROR_INVALID, "the upload has no files; send them in the part `data`");
}

/* Equal grids become one layout, which later steps can recognise by its address. */
static void move_samples(Batch *from, Batch *to)
{
    for (size_t i = 0; i < from->samples->len; i++) {
        Sample *sample = g_steal_pointer(&from->samples->pdata[i]);
        const Sample *previous = to->samples->len ? to->samples->pdata[to->samples->len - 1] : NULL;
        if (previous && previous->layout != sample->layout && layout_equal(previous->layout, sample->layout)) {
            layout_unref(sample->layout);
            sample->layout = layout_ref(previous->layout);
        }
        g_ptr_array_add(to->samples, sample);
    }
    json_array_extend(to->warnings, from->warnings);
    char *format = g_strdup(to->format && !g_str_equal(to->format, from->format) ? "mixed" : from->format);
    g_free(to->format);
    to->format = format;
}

static bool read_files(Reading *reading, Batch *batch, GError **error)
{
    g_autofree Batch **batches = reading->batches = g_new0(Batch *, reading->data->len);
    bool sound = parallel_for(reading->data->len, read_file, reading, error);
    for (size_t i = 0; i < reading->data->len; i++) {
        g_autoptr(Batch) part = batches[i];
        sound = sound && declarations_merge(batch->declared, part->declared, error);
        if (sound)
            move_samples(part, batch);
    }
    return sound && (batch->samples->len <= LIMIT_SAMPLES ||
                     fail(error, ERROR_TOO_LARGE, "the upload has more than %zu samples", LIMIT_SAMPLES));
}

static bool check_ids(const GPtrArray *samples, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < samples->len; i++) {
        const Sample *sample = samples->pdata[i];
        if (!g_hash_table_add(seen, (char *)sample_name(sample)))
            return fail(error, ERROR_INVALID,
                        "%s: the sample id %s is repeated; give each replicate an id of its own and the same `subject`",
                        sample->file ? sample->file : "the upload", sample_name(sample));
    }
    return true;
}

static bool apply_sheet(const Reading *reading, GPtrArray *samples, GError **error)
{
    g_autoptr(Table) sheet = table_read(reading->sheet->bytes, reading->upload->options, error);
    return (sheet && sheet_join(sheet, samples, error)) ||
           fail_within(error, "the sample sheet %s: ", reading->sheet->name);
}

static bool apply_fields(const json_t *options, GPtrArray *samples, GError **error)
{
    for (SampleField field = 0; field < N_FIELDS; field++)
        for (size_t i = 0; i < samples->len; i++)
            if (!sample_set_field(samples->pdata[i], field, json_get_text(options, sample_field_names[field]), error))
                return false;
    return true;
}

Batch *upload_read(const Upload *upload, GError **error)
{
    g_autoptr(GPtrArray) files = files_unpack(upload->files, error);
    g_autoptr(GPtrArray) data = g_ptr_array_new();
    g_autoptr(Batch) batch = batch_new(upload->modality);
    Reading reading = {.upload = upload, .data = data};
    batch->independent = json_get_flag(upload->options, "independent");
    bool sound = files && sort_files(&reading, files, error) &&
                 declarations_merge(batch->declared, upload->options, error) && read_files(&reading, batch, error) &&
                 check_ids(batch->samples, error) && (!reading.sheet || apply_sheet(&reading, batch->samples, error)) &&
                 apply_fields(upload->options, batch->samples, error) &&
                 dates_normalise(batch->samples, json_get_text(upload->options, "date_order"), error);
    return sound ? g_steal_pointer(&batch) : NULL;
}
