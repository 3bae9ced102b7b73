/* EEMs as a long table: sample, excitation, emission, value. Cells without a row are missing. */
#include "models/base/order.h"
#include "models/formats/long_table.h"

#include <math.h>

enum { VALUE = 2, N_COLUMNS };

static const char *const patterns[N_COLUMNS] = {[EMISSION] = "em(ission)?([^a-z]|$)",
                                                [EXCITATION] = "ex(citation)?([^a-z]|$)",
                                                [VALUE] = "(value|intensity|fluorescence)([^a-z]|$)"};

static bool detect(const Source *source)
{
    return long_table_find(source->table, patterns, N_COLUMNS, &(LongHeader){0});
}

/* The distinct values, ascending. */
static GArray *distinct(const double *values, size_t n)
{
    GArray *sorted = g_array_new(FALSE, FALSE, sizeof(double));
    g_autofree size_t *order = order_ascending(values, n);
    for (size_t i = 0; i < n; i++)
        if (i == 0 || values[order[i]] != values[order[i - 1]])
            g_array_append_val(sorted, values[order[i]]);
    return sorted;
}

static Matrix *read_columns(const Table *table, const LongHeader *header, const GArray *rows, GError **error)
{
    g_autoptr(Matrix) columns = matrix_new(N_COLUMNS, rows->len);
    for (size_t i = 0; i < rows->len; i++)
        for (size_t c = 0; c < N_COLUMNS; c++) {
            size_t row = g_array_index(rows, size_t, i);
            if (!table_number(table, row, header->columns[c], &matrix_row(columns, c)[i], error))
                return NULL;
            if (c != VALUE && isnan(matrix_row(columns, c)[i]))
                return fail_null(error, ERROR_INVALID, "line %u lacks a wavelength", table->rows[row].line);
        }
    return g_steal_pointer(&columns);
}

static bool fill(const Source *source, const LongHeader *header, const GArray *rows, Sample *sample, GError **error)
{
    g_autoptr(Matrix) columns = read_columns(source->table, header, rows, error);
    if (!columns)
        return false;
    g_autoptr(GArray) emissions = distinct(matrix_row(columns, EMISSION), rows->len);
    g_autoptr(GArray) excitations = distinct(matrix_row(columns, EXCITATION), rows->len);
    if ((size_t)emissions->len * excitations->len > 5 * (size_t)rows->len)
        return fail(error, ERROR_INVALID, "its %u rows do not form a grid of %u emission by %u excitation wavelengths",
                    rows->len, emissions->len, excitations->len);
    g_autoptr(Matrix) values = matrix_filled(emissions->len, excitations->len, NAN);
    g_autofree bool *seen = g_new0(bool, values->rows * values->cols);
    for (size_t i = 0; i < rows->len; i++) {
        size_t cell =
            count_below((void *)emissions->data, values->rows, matrix_row(columns, EMISSION)[i]) * values->cols +
            count_below((void *)excitations->data, values->cols, matrix_row(columns, EXCITATION)[i]);
        if (seen[cell])
            return fail(error, ERROR_INVALID, "line %u repeats excitation %g and emission %g",
                        source->table->rows[g_array_index(rows, size_t, i)].line, matrix_row(columns, EXCITATION)[i],
                        matrix_row(columns, EMISSION)[i]);
        seen[cell] = true;
        values->data[cell] = matrix_row(columns, VALUE)[i];
    }
    return sample_set_eem(sample, (void *)emissions->data, (void *)excitations->data, values, error);
}

static bool read_samples(const Source *source, GError **error)
{
    LongHeader header = {0};
    return long_table_find(source->table, patterns, N_COLUMNS, &header) &&
           long_table_read(source, &header, N_COLUMNS, fill, error);
}

const Reader eem_long_reader = {"long-table", "eem", true, detect, read_samples};
