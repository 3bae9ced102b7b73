/* The axis in the first column, and a spectrum in each further one. A lone spectrum is named after its file; several
 * need a header, under which rows such as `subject` and `label` may follow. */
#include "models/formats/reader.h"
#include "models/formats/sheet.h"

static size_t first_filled(const Table *table, size_t row)
{
    size_t column = 0;
    while (!*table_cell(table, row, column))
        column++;
    return column;
}

/* The first row that starts with a number and has more after it. */
static size_t find_start(const Table *table)
{
    size_t axis = first_filled(table, table->n_rows - 1);
    size_t row = 0;
    while (row < table->n_rows && !(table_is_number(table, row, axis) && table_row_width(table, row) > axis + 1))
        row++;
    return row;
}

/* Several numbers in the header are the axis of a wide table, unless the corner says that the first column is. */
static bool header_is_axis(const Table *table, size_t header)
{
    size_t corner = first_filled(table, table->n_rows - 1);
    size_t last = table_row_width(table, header) - 1;
    const char *title = table_cell(table, header, corner);
    return last >= corner + 2 && table_is_number(table, header, last) && table_is_number(table, header, last - 1) &&
           sheet_field(title) == N_FIELDS &&
           !g_regex_match_simple("wave|shift|cm|nm|axis|^x$", title, G_REGEX_CASELESS, 0);
}

static bool detect(const Source *source)
{
    size_t start = find_start(source->table);
    return start < source->table->n_rows && !(start > 0 && header_is_axis(source->table, start - 1));
}

static bool describe_column(const Table *table, size_t start, size_t axis, size_t column, Sample *sample,
                            GError **error)
{
    size_t row = start;
    for (; row > 0 && sheet_field(table_cell(table, row - 1, axis)) != N_FIELDS; row--)
        if (!sample_set_field(sample, sheet_field(table_cell(table, row - 1, axis)), table_cell(table, row - 1, column),
                              error))
            return false;
    if (!sample_name(sample) && row > 0 &&
        !sample_set_field(sample, FIELD_SAMPLE, table_cell(table, row - 1, column), error))
        return false;
    return sample_name(sample) ||
           fail(
               error, ERROR_INVALID,
               "column %zu has no name; a table needs a `sample` column, or a header over each spectrum, unless it has "
               "just two columns",
               column + 1);
}

static bool read_column(const Table *table, size_t start, size_t column, double *values, GError **error)
{
    for (size_t row = start; row < table->n_rows; row++)
        if (!table_number(table, row, column, &values[row - start], error))
            return false;
    return true;
}

/* Rows that are numbered 1, 2, 3 are samples, or points whose axis stands in the next column. */
static bool check_axis(const double *at, size_t n, size_t spectra, GError **error)
{
    bool counts = spectra > 1 && at[0] <= 1;
    bool rises = true;
    bool falls = true;
    for (size_t i = 1; i < n; i++) {
        counts &= at[i] == at[i - 1] + 1;
        rises &= !(at[i] < at[i - 1]);
        falls &= !(at[i] > at[i - 1]);
    }
    return (!counts && (rises || falls || spectra == 1)) ||
           fail(error, ERROR_INVALID,
                "its first column is not an axis; a table with a row for each sample needs a header with `sample`");
}

static bool read_samples(const Source *source, GError **error)
{
    const Table *table = source->table;
    size_t start = find_start(table);
    size_t n = table->n_rows - start;
    g_autoptr(GArray) used = table_used_columns(table, start);
    const size_t *columns = (const void *)used->data;
    for (size_t row = start; row < table->n_rows; row++)
        if (!table_check_row(table, row, table_row_width(table, start), error))
            return false;
    g_autofree double *at = g_new0(double, n);
    g_autofree double *values = g_new0(double, n);
    if (!table_check_notation(table, error) || !read_column(table, start, columns[0], at, error) ||
        !check_axis(at, n, used->len - 1, error))
        return false;
    bool lone = used->len == 2 && sheet_field(start ? table_cell(table, start - 1, columns[0]) : "") == N_FIELDS;
    for (size_t k = 1; k < used->len; k++) {
        Sample *sample = sample_new();
        g_ptr_array_add(source->batch->samples, sample);
        if ((!lone && !describe_column(table, start, columns[0], columns[k], sample, error)) ||
            !read_column(table, start, columns[k], values, error) || !sample_set_spectrum(sample, at, values, n, error))
            return false;
    }
    return true;
}

const Reader spectrum_columns_reader = {"columns", "spectrum", true, detect, read_samples};
