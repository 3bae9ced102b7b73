/* The findings of one-off analyses. */
#pragma once

#include "models/store/jobs.h"

/* Stores them and finishes the job, or does neither. */
bool analyses_create(Store *store, const Job *job, const Product *product, GError **error);

/* With its findings, which may name subjects. */
json_t *analyses_get(Store *store, const char *study, const char *id, GError **error);

/* Without. `dataset` may be NULL. */
json_t *analyses_list(Store *store, const char *study, const char *dataset, Page page, GError **error);
