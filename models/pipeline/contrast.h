/* A variable by group, with the classical tests that suit it. Each member is another subject, or with pairs, another
 * within its group. */
#pragma once

#include "models/base/cohort.h"

/* For a table that nobody asked for. */
enum { BRIEF_COVARIATES = 12, BRIEF_DRAWS = 1999 };

typedef struct {
    const Cohort *cohort; /* its labels are the groups */
    const char *const *names;
    const size_t *partners; /* for two groups: each member's index in the other, plus one; or NULL */
    size_t draws;           /* for Fisher's test */
} Contrast;

/* Numbers are summarised, and get t and Mann-Whitney tests, or Kruskal-Wallis with pairwise tests. Text, and numbers
 * with few values, are counted, and get chi-square and Fisher's test. Pairs add paired t, Wilcoxon and
 * McNemar-Bowker. */
json_t *contrast_variable(Contrast contrast, const char *variable, GError **error);

/* The same for the first covariates, up to that many, passing over those that cannot be tabulated. */
json_t *contrast_covariates(Contrast contrast, size_t most);
