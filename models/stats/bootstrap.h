/* The bootstrap test of the difference between two subgroups' AUCs. */
#pragma once

#include "models/base/random.h"
#include "models/stats/hypothesis.h"
#include "models/stats/merit.h"

/* Resamples whole subjects within their class and subgroup, so that controls whom both subgroups share are drawn
 * once for both. The statistic is the AUC of `first` less that of `second`, and its p is normal on the bootstrap's
 * standard deviation (Robin et al. 2011). O(draws * repeats * n). */
Verdict bootstrap_auc_difference(const Predictions *predictions, const bool *first, const bool *second, Random random);
