/* How good the probabilities are, beyond their order. docs/validation.md gives the methods. */
#pragma once

#include "models/stats/predictions.h"

/* Adds "calibration", "precision_recall" and "decision_curve" to a merit; for more than two classes, to each one's. */
void curves_add(const Predictions *predictions, const char *const *classes, json_t *merit);
