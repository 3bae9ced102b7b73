/* Figures of merit from held-out predictions. docs/validation.md gives the methods. */
#pragma once

#include "models/stats/predictions.h"

/* All figures, for the members that `keep` marks. More than two classes get the mean AUC, the accuracy, the full
 * confusion matrix, and the figures of each against the rest. */
json_t *merit_describe(const Predictions *predictions, const bool *keep, const char *const *classes);

/* The figures that every result repeats. */
json_t *merit_brief(const json_t *merit);

/* Whether the interval of the AUC lies above 0.5, or that of R squared above 0, or the permutation p is under 0.05. */
bool merit_beats_chance(const json_t *merit);
