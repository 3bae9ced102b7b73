/* The queue of long work. A worker holds a job under a lease, and can finish it only while that holds. */
#pragma once

#include "models/base/cohort.h"
#include "models/store/store.h"

/* How long a lease lasts unless it is renewed. */
#define LEASE_SECONDS "6"

json_t *jobs_submit(Store *store, Actor actor, const char *kind, const json_t *request, GError **error);

/* Fails with ERROR_CONFLICT where it has ended otherwise. */
json_t *jobs_cancel(Store *store, Actor actor, const char *id, GError **error);

json_t *jobs_get(Store *store, const char *study, const char *id, GError **error);

/* `state` may be NULL. */
json_t *jobs_list(Store *store, const char *study, const char *state, Page page, GError **error);

typedef struct {
    char *id, *lease, *kind;
    Actor actor; /* who submitted it */
    json_t *request;
    gint64 attempts; /* this one included */
} Job;

typedef struct {
    const Cohort *cohort;
    const json_t *members; /* what was found for each; NULL for nobody */
} Found;

/* What a job makes of a dataset. */
typedef struct {
    const char *dataset;
    const json_t *card, *findings;
    Found seen;     /* the cohort that it was made from */
    Found left_out; /* others that it was applied to */
} Product;

void job_free(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

/* Leases the oldest job that waits or whose lease has run out; with `id`, only that one. ERROR_NOT_FOUND without. */
Job *jobs_claim(Store *store, const char *id, GError **error);

/* The job that is held under a lease. */
Job *jobs_resume(Store *store, const char *id, const char *lease, GError **error);

/* Fails with ERROR_CONFLICT once the job has ended, has been cancelled or has passed to another worker. */
bool jobs_renew(Store *store, const Job *job, double progress, GError **error);

/* Puts it back in the queue, if the lease still holds. `counts` says whether the attempt is held against it. */
bool jobs_release(Store *store, const Job *job, bool counts, GError **error);

bool jobs_fail(Store *store, const Job *job, const GError *reason, GError **error);
