/* Figures of merit for a continuous target, from held-out predictions. Subjects weigh the same. */
#pragma once

#include "models/stats/predictions.h"

/* A row for each repeat: R squared, and the mean squared error. */
Matrix *regression_grade(const Predictions *predictions);

/* "r", "r_squared", "rmse" and "mae", each the mean over the repeats, with an interval from a bootstrap of subjects;
 * and "prediction_interval", with the "reach" that covers 95% of new subjects' errors. */
json_t *regression_describe(const Predictions *predictions, const bool *keep);
