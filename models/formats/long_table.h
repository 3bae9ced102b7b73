/* A table with a row for each value, in which the rows of a sample repeat its description. */
#pragma once

#include "models/formats/reader.h"

typedef struct {
    size_t header;
    size_t columns[4]; /* that were asked for */
} LongHeader;

/* Finds the row that has a cell for each of the patterns, which are regular expressions, in any letter case. */
bool long_table_find(const Table *table, const char *const *patterns, size_t n, LongHeader *found);

/* Gives a sample the values in its rows, which are indices into the table. */
typedef bool LongFiller(const Source *source, const LongHeader *header, const GArray *rows, Sample *sample,
                        GError **error);

/* Makes a sample for each id in the `sample` column, or one for the whole file if there is none. */
bool long_table_read(const Source *source, const LongHeader *header, size_t n_columns, LongFiller *fill,
                     GError **error);
