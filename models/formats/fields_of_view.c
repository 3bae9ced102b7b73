#include "models/formats/fields_of_view.h"

#include "models/base/limits.h"
#include "models/formats/sheet.h"
#include "models/numerics/resample.h"

/* File names and sample ids, to sample ids. */
static GHashTable *read_owners(const Table *sheet)
{
    GHashTable *owners = g_hash_table_new(g_str_hash, g_str_equal);
    size_t header = sheet ? sheet_find_header(sheet) : NO_HEADER;
    for (size_t row = header + 1; header != NO_HEADER && row < sheet->n_rows; row++) {
        char *id = (char *)table_cell(sheet, row, sheet_sample_column(sheet, header));
        g_hash_table_insert(owners, id, id);
        for (size_t column = 0; column < sheet->rows[header].cells; column++)
            if (sheet_names_files(table_cell(sheet, header, column)))
                g_hash_table_insert(owners, (char *)table_cell(sheet, row, column), id);
    }
    g_hash_table_remove(owners, "");
    return owners;
}

static const char *find_owner(GHashTable *owners, const Sample *sample)
{
    const char *names[] = {sample->file, sample_name(sample), sample->folder};
    for (size_t k = 0; k < G_N_ELEMENTS(names); k++)
        if (names[k] && g_hash_table_contains(owners, names[k]))
            return g_hash_table_lookup(owners, names[k]);
    g_autofree char *start = g_strdup(sample_name(sample));
    for (char *end = start + strlen(start); end-- > start;)
        if (strchr(" -._", *end) && !(*end = '\0') && g_hash_table_contains(owners, start))
            return g_hash_table_lookup(owners, start);
    return NULL;
}

static double count_pixels(const Sample *sample)
{
    double pixels = 0;
    for (size_t v = 0; v < sample->views->len; v++)
        pixels += (double)(g_array_index(sample->views, ImageView, v).height *
                           g_array_index(sample->views, ImageView, v).width);
    return pixels;
}

static bool absorb(Sample *whole, Sample *part, GError **error)
{
    g_autoptr(Resampler) alike = resampler_new(part->layout, whole->layout, NULL, error);
    if (!alike)
        return fail_within(error, "%s does not fit the other fields of view of sample %s: ", part->file,
                           sample_name(whole));
    if (whole->views->len + part->views->len > LIMIT_VIEWS)
        return fail(error, ERROR_TOO_LARGE, "a sample may have %zu fields of view", LIMIT_VIEWS);
    double share = count_pixels(part) / (count_pixels(part) + count_pixels(whole));
    for (size_t c = 0; c < whole->values->cols; c++)
        whole->values->data[c] += share * (part->values->data[c] - whole->values->data[c]);
    for (size_t v = 0; v < part->views->len; v++)
        g_bytes_ref(g_array_index(part->views, ImageView, v).pixels);
    g_array_append_vals(whole->views, part->views->data, part->views->len);
    whole->lacks_axis |= part->lacks_axis;
    return true;
}

/* Files of one name in several folders, as S1/field1.tif and S2/field1.tif, are named after their folders. */
static bool names_repeat(const GPtrArray *samples)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < samples->len; i++)
        if (!g_hash_table_add(seen, (char *)sample_name(samples->pdata[i])))
            return true;
    return false;
}

bool fields_of_view_merge(Batch *batch, const Table *sheet, bool named_by_upload, GError **error)
{
    g_autoptr(GHashTable) owners = read_owners(sheet);
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool by_folder = !sheet && !named_by_upload && names_repeat(batch->samples);
    for (size_t i = 0; i < batch->samples->len; i++) {
        Sample *sample = batch->samples->pdata[i];
        const char *owner = named_by_upload ? sample_name(sample)
                            : by_folder     ? sample->folder
                                            : find_owner(owners, sample);
        char *id = g_strdup(owner ? owner : sample_name(sample));
        g_free(sample->fields[FIELD_SAMPLE]);
        sample->fields[FIELD_SAMPLE] = id;
        bool is_new_file = g_hash_table_add(files, g_strdup_printf("%s/%s", id, sample->file ? sample->file : ""));
        Sample *whole = owner && (is_new_file || named_by_upload) ? g_hash_table_lookup(by_id, id) : NULL;
        if (whole && !absorb(whole, sample, error))
            return false;
        if (!whole) {
            g_hash_table_add(kept, sample);
            g_hash_table_insert(by_id, id, sample);
        }
    }
    batch_retain(batch, kept);
    return true;
}
