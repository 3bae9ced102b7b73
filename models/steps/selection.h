/* What the steps that keep some of the columns share. Their output is always named features. */
#pragma once

#include "models/base/method.h"

/* The first array of a step that learns its choice: 1 for each column that it keeps. */
enum { SELECTION_KEPT, SELECTION_OWN_ARRAYS };

// clang-format off
#define SELECTION_ARRAY {.name = "kept", .shape = "1i"}
// clang-format on

/* For fit: marks the columns with the `count` highest scores, ties going to the first. */
Matrix *selection_of_highest(const Matrix *scores, size_t count);

/* Writes the columns whose contrasts are largest, and returns how many; see column_contrasts. */
size_t selection_most_differing(const Cohort *cohort, size_t count, size_t *columns);

/* For prepare: fails where nothing is marked. The second takes the marks from the state. */
bool selection_prepare_marked(Stage *stage, const Matrix *marks, GError **error);
bool selection_prepare(Stage *stage, GError **error);

void selection_apply(const Stage *stage, Row *row);

/* {"offered", "kept"} */
json_t *selection_describe(const Stage *stage);
