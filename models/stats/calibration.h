/* From a learner's score to a probability. */
#pragma once

#include "models/stats/predictions.h"

/* log-odds = intercept + slope * knee * asinh(score / knee): a straight line through the bulk of the scores that
 * bends beyond the knee, so that a few extreme ones cannot flatten it. The slope is always positive. */
typedef struct {
    double intercept, slope, knee;
} Calibration;

/* The score itself as the log-odds. */
Calibration calibration_none(void);

/* Platt's (1999) sigmoid with his softened targets, on scores that must be out of fold. With `keep_boundary` the
 * intercept stays zero, so that the learner's own boundary is where the probability passes 0.5. More than two classes
 * share one slope, which keeps their order, and a softmax takes the place of the sigmoid. */
Calibration calibration_fit(const Predictions *predictions, bool keep_boundary);

double calibration_probability(Calibration calibration, double score);

/* The same for the one score of two classes, or for those of more. */
void calibration_apply(Calibration calibration, const double *scores, size_t width, double *probabilities);

/* The score at which the probability is 0.5. */
double calibration_boundary(Calibration calibration);
