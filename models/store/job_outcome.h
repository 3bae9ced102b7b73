/* What storing a job's product shares, whatever that is. */
#pragma once

#include "models/base/cohort.h"
#include "models/store/change.h"
#include "models/store/jobs.h"

/* For a guard: marks the job as succeeded, or fails with ERROR_CONFLICT where the lease is lost. */
bool job_succeed(Connection *connection, const Job *job, const char *result_url, GError **error);

/* Adds to the latest entry a row for each of the cohort's samples, with what was found for its member. */
void sample_findings_add(Change *change, const char *owner, const Cohort *cohort, const json_t *members);

/* SQL for the list of what was found for the specimens of `t.id`. */
#define SAMPLE_FINDINGS_SQL                                                                                            \
    "(select coalesce(json_agg(f.findings::json order by upload, position), '[]') from sample_findings f"              \
    " where owner = t.id and f.findings is not null)"

/* Moves that list from a record's "samples" into its "findings". */
void sample_findings_place(json_t *record);
