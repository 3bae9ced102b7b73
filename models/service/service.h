/* What a server holds beside the store: caches that are at most a second old, and rate limits. */
#pragma once

#include "models/service/cache.h"
#include "models/service/throttle.h"
#include "models/store/keys.h"

#include <semaphore.h>

typedef struct {
    Store *store;
    Cache *keys;       /* fingerprint -> Access */
    Cache *selections; /* study and reference -> the models to run */
    Cache *models;     /* study and id -> Model, which never changes */
    Throttle *requests, *strangers;
    sem_t computing; /* bounds how many requests compute at once */
    char **signers;  /* the public keys of other installations whose artifacts are trusted */
    int stopping;
} Service;

/* Borrows the store. `rate_limit` is in requests a second for each key, or 0. `signers` are separated by commas, or
 * NULL. */
Service *service_new(Store *store, double rate_limit, const char *signers, GError **error);
void service_free(Service *service);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Service, service_free)

/* Ends every wait for a job. */
void service_stop(Service *service);

typedef struct {
    const char *key, *address;
    Role allowed;      /* the roles that may do it */
    const char *route; /* for the audit entry of a refusal */
} Attempt;

/* Who is asking, if they may. Every refused key is logged. */
Access *service_admit(Service *service, Attempt attempt, GError **error);
