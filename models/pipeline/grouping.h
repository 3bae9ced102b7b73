/* Designs in which each subject counts once, for the classical tests. */
#pragma once

#include "models/pipeline/design.h"

// clang-format off
#define GROUPING_PARAMS \
    {"by", PARAM_TEXT, "What makes the groups: `label`, `visit` or a covariate.", .fallback = "\"label\""}, \
    {"cuts", PARAM_NUMBERS, .help = "Where to divide a numeric covariate."}, \
    {"groups", PARAM_TEXTS, .help = "Only these groups, in this order."}, \
    EXCLUDE_PARAM
// clang-format on

/* The design's classes are the groups, and its members each subject's first specimen that lies in any. With
 * `within_subjects`, a subject has one in each group. Without `by` in the request, everyone is in one group. */
Design *design_of_groups(const Batch *dataset, const json_t *request, bool within_subjects, GError **error);

/* Each member's value of a numeric covariate, a feature, or two of those with a slash between them for their ratio,
 * which for features on a log scale is their difference. NaN where it is missing or not loaded. For g_free. */
double *variable_values(const Cohort *cohort, const char *variable, GError **error);
/* The one or two names in it, or NULL. */
GStrv variable_terms(const Cohort *cohort, const char *variable);
