/* What a model makes of a sample that lacks some of its values. */
#pragma once

#include "models/pipeline/model.h"

#define FLAG_MISSING "missing-values"

/* Sets USUALLY_MISSING from the raw training cohort. */
void missing_note_training(Model *model, const Cohort *training);

/* For rows on the model's needs. Blanks the cells that no training sample had, and flags the values that are missing
 * from every replicate though training samples had them. False where that is more than a fifth. */
bool missing_check(const Model *model, Matrix *rows, json_t *flags);
