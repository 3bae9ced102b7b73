/* Conditions on a specimen's label, visit, role, date and covariates: {COLUMN: TEST, ...}, all of which have to hold.
 * A test is a value, a list of values, null for a missing one, or an object of min, max, above, below and not. */
#pragma once

#include "models/base/sample.h"

/* Fails where one is malformed, or names a column that no specimen has. */
bool conditions_check(json_t *conditions, const GPtrArray *specimens, GError **error);
bool conditions_hold(json_t *conditions, const GPtrArray *specimen);
