/* What the steps that move rows onto another grid share. */
#pragma once

#include "models/base/method.h"

/* For prepare: takes the output layout. */
bool resampling_prepare(Stage *stage, Layout *out, GError **error);
void resampling_apply(const Stage *stage, Row *row);
