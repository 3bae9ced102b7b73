/* From probabilities to decisions: the threshold, the conformal set, and another prevalence. */
#pragma once

#include "models/stats/calibration.h"

/* The last keeps the learner's own boundary, a score of 0. */
typedef enum { RULE_PROBABILITY, RULE_YOUDEN, RULE_SENSITIVITY, RULE_SPECIFICITY, RULE_BOUNDARY } RuleKind;

typedef struct {
    RuleKind kind;
    double value; /* the probability, or the sensitivity or specificity that is required */
} ThresholdRule;

#define THRESHOLD_AT_HALF ((ThresholdRule){RULE_PROBABILITY, 0.5})

/* From a probability, "youden", {"sensitivity": S} or {"specificity": S}. NULL gives 0.5. */
bool threshold_rule_parse(const json_t *given, ThresholdRule *rule, GError **error);
/* {"rule", "probability"}, with what is "required". */
json_t *threshold_describe(ThresholdRule rule, double probability);

/* The probability from which the positive class is called, by out-of-fold scores. A required sensitivity or
 * specificity is met on average in new subjects, given enough to place it: 9 of that class for 0.9, and 19 for 0.95. */
double threshold_choose(const Predictions *predictions, Calibration calibration, ThresholdRule rule);

/* Class-conditional conformal prediction (Vovk 2012): the least probability at which a class stays plausible, so that
 * its own subjects keep it with that chance. 0 where the class is too small to say. */
double conformal_floor(const Predictions *predictions, Calibration calibration, int label, double coverage);

/* By Bayes' rule, a probability that assumes one prevalence at another. */
double probability_at_prevalence(double probability, double assumed, double prevalence);

/* {"ppv", "npv"} from a merit's likelihood ratios. */
json_t *predictive_values_at(const json_t *merit, double prevalence);
