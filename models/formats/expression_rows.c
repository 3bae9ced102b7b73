/* Expression with a row for each sample. The field `rows` says so, or a header that has `subject` or `label` beside
 * `sample`. Every other column is a gene, but for a few usual covariates; others go in the sheet. */
#include "models/formats/gene_matrix.h"
#include "models/formats/sheet.h"

static bool detect(const Source *source)
{
    const Table *table = source->table;
    const char *rows = json_get_text(source->options, "rows");
    size_t header = rows ? NO_HEADER : sheet_find_header(table);
    size_t fields = 0;
    for (size_t column = 0; header != NO_HEADER && column < table->rows[header].cells; column++)
        fields += sheet_field(table_cell(table, header, column)) != N_FIELDS;
    return fields > 1 || g_strcmp0(rows, "samples") == 0;
}

static bool read_samples(const Source *source, GError **error)
{
    const Table *table = source->table;
    size_t header = sheet_find_header(table);
    if (header == NO_HEADER)
        return fail(error, ERROR_INVALID, "with samples in rows, the column of their ids has to be called `sample`");
    g_autofree bool *holds_values = g_new0(bool, table->rows[header].cells);
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (size_t column = 0; column < table->rows[header].cells; column++) {
        const char *name = table_cell(table, header, column);
        holds_values[column] = *name && sheet_field(name) == N_FIELDS && !describes_samples(name);
        if (holds_values[column]) {
            g_array_append_val(columns, column);
            g_strv_builder_add(names, name);
        }
    }
    g_autoptr(Layout) layout = gene_layout(g_strv_builder_end(names), error);
    g_autoptr(GArray) rows = layout && table_check_notation(table, error)
                                 ? sheet_read(table, header, holds_values, source->batch->samples, error)
                                 : NULL;
    return rows && samples_read_rows(table, rows, (const void *)columns->data, layout, source->batch->samples, error);
}

const Reader expression_rows_reader = {"wide-table", "expression", true, detect, read_samples};
