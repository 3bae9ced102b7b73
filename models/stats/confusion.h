/* The figures that follow from a two-by-two confusion matrix, each with a 95% interval. */
#pragma once

#include "models/base/json.h"

typedef struct {
    double tp, fn, fp, tn;
} Confusion;

/* {"value", "low", "high"} */
json_t *estimate_describe(double value, double low, double high);

/* A proportion with Wilson's score interval. */
json_t *proportion_describe(double hits, double trials);

/* "confusion" and every figure. Proportions get Wilson's interval. The others get the central 95% of their values
 * under the Jeffreys posteriors of sensitivity and specificity, which also copes with an empty cell. */
json_t *confusion_describe(Confusion counts);
