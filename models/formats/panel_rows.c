/* A panel with a row for each sample. Columns of numbers are features, and columns of text describe the samples. */
#include "models/formats/features.h"
#include "models/formats/sheet.h"

/* By majority, so that a stray word among numbers is refused rather than hiding the feature. Codes such as 007 are
 * text. */
static bool holds_measurements(const Table *table, size_t header, size_t column)
{
    size_t numbers = 0;
    size_t words = 0;
    for (size_t row = header + 1; row < table->n_rows; row++) {
        const char *cell = table_cell(table, row, column);
        bool number = table_is_number(table, row, column) || *cell == '<' || *cell == '>' ||
                      number_parse(cell, (Notation){'.', true}, &(double){0}) ||
                      number_parse(cell, (Notation){',', true}, &(double){0});
        if (cell[0] == '0' && g_ascii_isdigit(cell[1]))
            return false;
        numbers += number;
        words += !number && !text_is_missing(cell) && !sheet_repeats_header(table, header, row);
    }
    return numbers >= words;
}

static bool detect(const Source *source)
{
    return sheet_find_header(source->table) != NO_HEADER;
}

static bool read_samples(const Source *source, GError **error)
{
    return features_read_rows(source, sheet_find_header(source->table), holds_measurements, error);
}

const Reader panel_rows_reader = {"wide-table", "panel", true, detect, read_samples};
