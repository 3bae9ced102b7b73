/* The figures by which searches and the permutation test compare predictions. */
#pragma once

#include "models/stats/predictions.h"

/* A row for each repeat: the AUC, and the log loss of the scores taken as log-odds. For more than two classes they are
 * the means over each class against the rest. For a target they are R squared and the mean squared error. */
Matrix *predictions_grade(const Predictions *predictions);

/* The mean of those AUCs. */
double predictions_auc(const Predictions *predictions);
