/* Validations of a frozen model on another dataset. */
#pragma once

#include "models/store/jobs.h"

/* Stores it and finishes the job, or does neither. */
bool evaluations_create(Store *store, const Job *job, const char *model, const Product *product, GError **error);

json_t *evaluations_get(Store *store, const char *study, const char *id, GError **error);

/* Without their findings. */
json_t *evaluations_list(Store *store, const char *study, const char *model, Page page, GError **error);
