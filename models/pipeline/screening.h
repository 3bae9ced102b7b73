/* Checks on a cohort's values. They do nothing where those are not loaded. */
#pragma once

#include "models/base/cohort.h"

/* One measurement under two subjects would be scored by a model that was trained on it, so their groups become one. */
void screen_duplicates(Cohort *cohort, json_t *warnings);

/* Fails, naming it, where a member lacks more than half of the values that most members have. */
bool screen_missing(const Cohort *cohort, GError **error);
