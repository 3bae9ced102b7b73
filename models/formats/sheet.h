/* The columns of a table that describe samples: in a sample sheet, or beside the values of a wide table. */
#pragma once

#include "models/base/sample.h"
#include "models/formats/table.h"

#define NO_HEADER SIZE_MAX

/* The first row with a cell that names the `sample` column, or NO_HEADER. */
size_t sheet_find_header(const Table *table);

/* The field that a header cell names, in any letter case and with the usual synonyms, or N_FIELDS. */
SampleField sheet_field(const char *header);

typedef struct {
    Sample *sample;
    size_t row;
} SheetEntry;

/* Appends a sample without values for each row under the header, and returns the SheetEntry of each.
 * Columns that `holds_values` marks are passed over; it may be NULL. */
GArray *sheet_read(const Table *table, size_t header, const bool *holds_values, GPtrArray *samples, GError **error);

/* Gives each sample the fields and covariates of its row in the sheet. Every sample needs a row, and every row a
 * sample. */
bool sheet_join(const Table *sheet, GPtrArray *samples, GError **error);

/* Sets a field unless the text is missing. Fails where it already says something else. */
bool sample_set_field(Sample *sample, SampleField field, const char *text, GError **error);
