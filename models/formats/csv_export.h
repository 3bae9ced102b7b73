/* A list of objects as CSV, in which no text can become a spreadsheet's formula. */
#pragma once

#include "models/base/json.h"

/* The columns are the members of the rows, with those of inner objects as NAME.MEMBER. Lists are joined by semicolons.
 */
GBytes *csv_export(const json_t *rows);
