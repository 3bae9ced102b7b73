/* Which values a model depends on, and what it makes of a sample that lacks some. */
#pragma once

#include "models/pipeline/model.h"

/* Sets the model's `used` and `decisive` from its stages. */
void missing_mark_needs(Model *model);
/* Sets `usually_missing` from the raw training cohort. */
void missing_note_training(Model *model, const Cohort *training);

/* For rows on the model's needs. Blanks the cells that no training sample had, and flags the values that are missing
 * from every replicate though training samples had them. False where that is more than a fifth. */
bool missing_check(const Model *model, Matrix *rows, json_t *flags);
