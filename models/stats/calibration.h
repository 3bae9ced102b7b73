/* From a learner's score to a probability. */
#pragma once

#include "models/stats/predictions.h"

/* log-odds = intercept + slope * knee * asinh(score / knee): a straight line through the bulk of the scores that
 * bends beyond the knee, so that a few extreme ones cannot flatten it. The slope is always positive. */
typedef struct {
    double intercept, slope, knee;
    double threshold; /* of two classes, the probability from which the positive one is called */
} Calibration;

/* The score itself as the log-odds. */
Calibration calibration_none(void);

/* Platt's (1999) sigmoid with his softened targets, on scores that must be out of fold. More than two classes
 * share one slope, which keeps their order, and a softmax takes the place of the sigmoid. */
Calibration calibration_fit(const Predictions *predictions);

double calibration_probability(Calibration calibration, double score);

/* The same for the one score of two classes, or for those of more. */
void calibration_apply(Calibration calibration, const double *scores, size_t width, double *probabilities);

/* The score at which the probability reaches the threshold. */
double calibration_boundary(Calibration calibration);

/* Sets the probabilities, and any calls, of the members that `wanted` marks, or of all for NULL. */
void predictions_calibrate(const Predictions *predictions, size_t repeat, const bool *wanted, Calibration calibration);

typedef struct {
    double value, variance;
} Coefficient;

/* For a ranking by probability, the logistic regression of the class on the log-odds (Cox 1958): its slope, which is
 * ideally 1, and its intercept with the slope held there, which is ideally 0. NaN where there is no finite one. */
Coefficient calibration_slope(const Ranking *ranking);
Coefficient calibration_intercept(const Ranking *ranking);
