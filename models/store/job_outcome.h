/* What storing a job's product shares, whatever that is. */
#pragma once

#include "models/store/change.h"
#include "models/store/jobs.h"

typedef struct {
    const Job *job;
    const char *url; /* of the product */
} Success;

/* A guard, whose context starts with a Success: marks the job as succeeded, or fails with ERROR_CONFLICT where the
 * lease is lost. */
Guard job_succeed;

/* Adds to the latest entry a row for each of the cohort's samples, with what was found for its member. */
void sample_findings_add(Change *change, const char *owner, const Product *product);

/* Adds those rows, and commits the change together with the job's success. `collection` starts the product's address.
 */
bool product_commit(Change *change, const Job *job, const char *collection, const char *id, const Product *product,
                    GError **error);

/* The samples that were left out belong to their product's id with this after it. */
#define LEFT_OUT_SUFFIX ".left-out"

#define FOUND_LIST(owner)                                                                                              \
    "(select coalesce(json_agg(f.findings::json order by upload, position), '[]') from sample_findings f where "       \
    "study = t.study and owner = " owner " and f.findings is not null)"
/* For a view: the findings of `t`, and the lists of what was found for each of its specimens. */
#define FINDINGS_OBJECTS                                                                                               \
    "concat('{\"findings\":', findings, '}'), json_build_object('samples', " FOUND_LIST(                               \
        "t.id") ", 'left_out_samples', " FOUND_LIST("t.id || '" LEFT_OUT_SUFFIX "'") ")"
/* Moves those lists into the findings of a record, which may be NULL, and names the outliers there. Returns the record.
 */
json_t *sample_findings_place(json_t *record);
