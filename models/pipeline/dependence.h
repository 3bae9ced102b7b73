/* What a chain's score is made from. */
#pragma once

#include "models/pipeline/chain.h"

/* Sets each stage's `needed`, from the learner back. Returns the marks on the features of `needs` that reach the
 * learner, or NULL where all do. For g_free. */
bool *dependence_mark_used(const GPtrArray *stages, const Layout *needs);

/* Marks the features of `needs` that a step selected; NULL where none does. For g_free. */
bool *dependence_mark_selected(const GPtrArray *stages, const Layout *needs);

/* The last stage whose input still means something to a reader. */
size_t dependence_last_legible(const GPtrArray *stages);

/* A column of a stage's input. */
typedef struct {
    size_t stage, column;
} Origin;

/* For each named feature that goes into the last of those stages, where it first goes into one. For g_free. */
Origin *dependence_find_origins(const GPtrArray *stages, Span among);
