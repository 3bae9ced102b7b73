/* The one reader of delimited text. Cells come trimmed; rows and columns with nothing in them are gone. */
#pragma once

#include "models/base/json.h"
#include "models/formats/number.h"

typedef struct {
    guint32 first; /* cell */
    guint32 cells; /* as written, empty ones included */
    guint32 line;
} TableRow;

typedef struct {
    size_t n_rows;
    TableRow *rows;
    guint32 *cells; /* offsets into the text */
    char *text;
    Notation notation;
    const char *doubtful; /* a number whose mark may be decimal or thousands, where nothing else settles which */
} Table;

/* `options` may hold `charset` and `decimal`. The separator is a tab, semicolon, bar, comma or run of spaces. */
Table *table_read(GBytes *bytes, const json_t *options, GError **error);
Table *table_read_separated(GBytes *bytes, const json_t *options, char separator, GError **error);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Empty beyond the end of the row. */
static inline const char *table_cell(const Table *table, size_t row, size_t column)
{
    return column < table->rows[row].cells ? table->text + table->cells[table->rows[row].first + column] : "";
}

/* Up to the last cell that is not empty. */
size_t table_row_width(const Table *table, size_t row);

size_t table_first_filled(const Table *table, size_t row);

/* R writes no cell above the row names, so its header is one short. */
bool table_header_is_short(const Table *table, size_t header);

/* The columns with something in them from a row down, ascending. */
GArray *table_used_columns(const Table *table, size_t first_row);

/* Fails where a row has fewer cells than `width`, or anything beyond them. */
bool table_check_row(const Table *table, size_t row, size_t width, GError **error);

/* Whether a cell is meant as a number, even if it has a thousands separator or one wrong character. */
bool text_resembles_number(const char *text);

/* Fails where a row above the header, which would be passed over as a title, looks like data. */
bool table_check_titles(const Table *table, size_t header, GError **error);

bool table_is_number(const Table *table, size_t row, size_t column);

/* A cell as a number, or NaN where it is missing. Fails, naming the line and column, on any other text. */
bool table_number(const Table *table, size_t row, size_t column, double *value, GError **error);

/* Fails where the table's numbers could be read in two ways. */
bool table_check_notation(const Table *table, GError **error);

/* The notation of a header, which spreadsheets may leave as text with the other mark. */
Notation table_header_notation(const Table *table, size_t row);

/* A header cell as a position on an axis: a number, perhaps after "Ex" or R's "X", or before a unit such as nm. */
bool header_position(const char *cell, Notation notation, double *position);
