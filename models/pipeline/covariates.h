/* A covariate, or a field such as the label, as levels: its distinct values, or the intervals between cut points. */
#pragma once

#include "models/base/cohort.h"

#define NO_LEVEL SIZE_MAX

typedef struct {
    char *covariate;
    size_t n;
    char **names;
    size_t *of_member; /* NO_LEVEL where the value is missing */
    double *numbers;   /* each member's value, or NaN; NULL unless all the values are numbers */
    bool cut;          /* the levels are intervals */
} Levels;

/* Numbers with more than six distinct values are cut at their median, unless `cuts` are given. A value that equals a
 * cut point falls below it. Texts are compared without case. */
Levels *levels_new(const Cohort *cohort, const char *covariate, const json_t *cuts, GError **error);
void levels_free(Levels *levels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Levels, levels_free)

/* The level of that name in any letter case, or NO_LEVEL. */
size_t levels_find(const Levels *levels, const char *name);

/* A list of the covariates that any member has. */
json_t *covariate_names(const Cohort *cohort);

/* The levels of the first covariates, up to a dozen, that have two to six. The array owns them. */
GPtrArray *levels_of_all(const Cohort *cohort);

/* Marks the members at a level. For g_free. */
bool *levels_mask(const Levels *levels, const Cohort *cohort, size_t level);
