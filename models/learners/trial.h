/* A learner validated on features that are given. The figures only rank one choice against another: whatever made the
 * features has seen every subject. */
#pragma once

#include "models/base/method.h"
#include "models/stats/splits.h"

#include <math.h>

typedef struct {
    double grade; /* the AUC, or for a target R squared */
    double loss;
    double davies_bouldin;
} Trial;

#define TRIAL_NONE ((Trial){NAN, NAN, NAN})

bool learner_try(const Method *learner, json_t *params, const Cohort *cohort, const Split *split, Random random,
                 Trial *trial, GError **error);

/* By the grade, and on a tie by the lower index, or the lower loss. Anything beats TRIAL_NONE. */
bool trial_separates_better(Trial trial, Trial other);
bool trial_fits_better(Trial trial, Trial other);
