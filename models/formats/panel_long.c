/* A panel with a row for each sample and feature, or as in a Skyline report for each transition. */
#include "models/base/limits.h"
#include "models/formats/features.h"
#include "models/formats/long_table.h"
#include "models/formats/panel_columns.h"
#include "models/formats/sheet.h"

#include <math.h>

typedef struct {
    PanelColumns columns;
    GHashTable *features; /* name -> column in the layout */
    Layout *layout;
} Reading;

static bool detect(const Source *source)
{
    return panel_columns_find(source, &(PanelColumns){0});
}

static char *part_key(const Table *table, const Reading *reading, const PanelTerm *term, size_t row)
{
    GString *key = g_string_new(table_cell(table, row, reading->columns.features));
    for (size_t p = 0; p < term->parts->len; p++)
        g_string_append(g_string_append_c(key, '\n'), table_cell(table, row, g_array_index(term->parts, size_t, p)));
    return g_string_free(key, FALSE);
}

static bool check_repeat(const Table *table, const Reading *reading, size_t column, size_t first, size_t row,
                         GError **error)
{
    const PanelColumns *columns = &reading->columns;
    if (g_str_equal(table_cell(table, first, column), table_cell(table, row, column)))
        return true;
    return fail(error, ERROR_INVALID, "lines %u and %u give %s two values of `%s`, which cannot be added up; %s",
                table->rows[first].line, table->rows[row].line, table_cell(table, row, columns->features),
                table_cell(table, columns->header, column),
                columns->isotopes != NO_COLUMN ? "name the isotope label in `value`, as in \"light Total Area\""
                                               : "give replicates ids of their own, or set `value` to a total");
}

/* A feature is missing where any of its parts is, or where it has no row. */
static Matrix *add_up(const Table *table, const Reading *reading, const PanelTerm *term, const GArray *rows,
                      GError **error)
{
    g_autoptr(Matrix) sums = matrix_filled(1, reading->layout->width, NAN);
    g_autofree bool *started = g_new0(bool, sums->cols);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < rows->len; i++) {
        size_t row = g_array_index(rows, size_t, i);
        if (term->isotope && !text_alike(term->isotope, table_cell(table, row, reading->columns.isotopes)))
            continue;
        char *key = part_key(table, reading, term, row);
        size_t first = GPOINTER_TO_SIZE(g_hash_table_lookup(seen, key));
        g_hash_table_insert(seen, key, GSIZE_TO_POINTER(row));
        double value = 0;
        if (first ? !check_repeat(table, reading, term->column, first, row, error)
                  : !table_number(table, row, term->column, &value, error))
            return NULL;
        size_t j =
            GPOINTER_TO_SIZE(g_hash_table_lookup(reading->features, table_cell(table, row, reading->columns.features)));
        sums->data[j] = started[j] ? sums->data[j] + value : value;
        started[j] = true;
    }
    return g_steal_pointer(&sums);
}

static bool fill(const Source *source, const LongHeader *header, const GArray *rows, Sample *sample, GError **error)
{
    const Reading *reading = header->context;
    const PanelColumns *columns = &reading->columns;
    sample->layout = layout_ref(reading->layout);
    sample->values = add_up(source->table, reading, &columns->terms[0], rows, error);
    if (!sample->values || columns->n_terms == 1)
        return sample->values != NULL;
    g_autoptr(Matrix) below = add_up(source->table, reading, &columns->terms[1], rows, error);
    for (size_t j = 0; below && j < below->cols; j++)
        sample->values->data[j] = below->data[j] == 0 ? NAN : sample->values->data[j] / below->data[j];
    return below != NULL;
}

static Layout *list_features(const Table *table, Reading *reading, GError **error)
{
    const PanelColumns *columns = &reading->columns;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(GHashTable) samples = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t row = columns->header + 1; row < table->n_rows; row++) {
        const char *name = table_cell(table, row, columns->features);
        g_hash_table_add(samples, (char *)table_cell(table, row, columns->samples));
        if (!*name)
            return fail_null(error, ERROR_INVALID, "line %u has nothing in `%s`", table->rows[row].line,
                             table_cell(table, columns->header, columns->features));
        if (g_hash_table_contains(reading->features, name) || sheet_repeats_header(table, columns->header, row))
            continue;
        g_hash_table_insert(reading->features, (char *)name, GSIZE_TO_POINTER(g_hash_table_size(reading->features)));
        g_strv_builder_add(names, name);
    }
    if ((size_t)g_hash_table_size(samples) * g_hash_table_size(reading->features) > LIMIT_CELLS)
        return fail_null(error, ERROR_TOO_LARGE, "its samples by its features make more than %zu values", LIMIT_CELLS);
    return features_layout(g_strv_builder_end(names), "panel", error);
}

static bool read_samples(const Source *source, GError **error)
{
    g_autoptr(GHashTable) features = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(PanelColumns) columns = {0};
    if (!panel_columns_find(source, &columns) || !panel_columns_choose(source, &columns, error))
        return false;
    Reading reading = {columns, features, NULL};
    g_autoptr(Layout) layout = reading.layout = list_features(source->table, &reading, error);
    if (columns.declared)
        json_object_set_new(source->batch->declared, "value", json_string(columns.declared));
    LongHeader header = {
        .header = columns.header,
        .ids = columns.samples,
        .columns = {columns.features, columns.terms[0].column, columns.terms[columns.n_terms - 1].column},
        .skips_varying = true,
        .context = &reading};
    return layout && long_table_read(source, &header, 3, fill, error);
}

const Reader panel_long_reader = {"long-table", "panel", true, detect, read_samples};
