/* Checks on a cohort's values. They do nothing where those are not loaded. */
#pragma once

#include "models/base/cohort.h"

typedef struct {
    size_t n;
    const Sample *copy, *original; /* of one of them */
} Copies;

/* One measurement under two subjects would be scored by a model that was trained on it, so their groups become one. */
Copies screen_duplicates(Cohort *cohort);

/* Fails, naming it, where a member lacks more than half of the values that most members have. */
bool screen_missing(const Cohort *cohort, GError **error);
