#include "models/service/service.h"

#include "models/service/scoring.h"
#include "models/store/audit.h"
#include "models/store/signing.h"

#define CACHE_LIFETIME (900 * G_TIME_SPAN_MILLISECOND)

enum {
    CACHED_KEYS = 10000,
    CACHED_MODELS = 256,
    STRANGER_BURST = 100, /* unknown keys from one address, and then one a second */
    MOST_COMPUTING = 32,  /* OpenBLAS has buffers for 64 callers */
};

Service *service_new(Store *store, double rate_limit, const char *signers, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(signers ? signers : "", -1);
    g_auto(GStrv) keys = g_strsplit(lower, ",", -1);
    for (char **key = keys; *key; key++)
        if (strlen(g_strstrip(*key)) != SIGNER_DIGITS || strspn(*key, G_CSET_DIGITS "abcdef") != SIGNER_DIGITS)
            return fail_null(error, ERROR_INVALID,
                             "a trusted signer is %d hex digits, as `signer` in GET /v1/study; \"%s\" is not",
                             SIGNER_DIGITS, *key);
    Service *service = g_new(Service, 1);
    *service = (Service){
        .store = store,
        .signers = g_steal_pointer(&keys),
        .keys = cache_new(CACHE_LIFETIME, CACHED_KEYS, (GDestroyNotify)access_unref),
        .selections = cache_new(CACHE_LIFETIME, CACHED_MODELS, (GDestroyNotify)selection_unref),
        .models = cache_new(G_TIME_SPAN_HOUR, CACHED_MODELS, (GDestroyNotify)model_unref),
        .requests = throttle_new(rate_limit, rate_limit),
        .strangers = throttle_new(1, STRANGER_BURST),
    };
    sem_init(&service->computing, 0, MOST_COMPUTING);
    return service;
}

void service_free(Service *service)
{
    cache_free(service->keys);
    cache_free(service->selections);
    cache_free(service->models);
    throttle_free(service->requests);
    throttle_free(service->strangers);
    g_strfreev(service->signers);
    sem_destroy(&service->computing);
    g_free(service);
}

void service_stop(Service *service)
{
    g_atomic_int_set(&service->stopping, 1);
    store_stir(service->store);
}

static bool refuse_stranger(Service *service, const char *address, GError **error)
{
    Throttling throttling = throttle_take(service->strangers, address);
    if (throttling != THROTTLE_CONTINUES &&
        !audit_log_stranger(service->store, address, throttling == THROTTLE_PASSED ? "key.refuse" : "key.throttle",
                            error))
        return false;
    return throttling == THROTTLE_PASSED ? fail(error, ERROR_UNAUTHORISED, "this key is not known")
                                         : fail(error, ERROR_THROTTLED, "too many unknown keys came from this address");
}

static Access *identify(Service *service, Attempt attempt, GError **error)
{
    g_autofree char *fingerprint = keys_fingerprint(service->store, attempt.key);
    Stamp now = stamp_now(store_generation(service->store));
    Access *access = cache_get(service->keys, fingerprint, now);
    if (access)
        return access;
    g_autoptr(GError) failure = NULL;
    access = keys_find(service->store, attempt.key, &failure);
    if (access)
        cache_put(service->keys, fingerprint, access, now);
    else if (error_code(failure) == ERROR_UNAUTHORISED)
        refuse_stranger(service, attempt.address, error);
    else
        g_propagate_error(error, g_steal_pointer(&failure));
    return access;
}

Access *service_admit(Service *service, Attempt attempt, GError **error)
{
    g_autoptr(Access) access = identify(service, attempt, error);
    if (!access)
        return NULL;
    if (throttle_take(service->requests, access->actor.name) != THROTTLE_PASSED)
        return fail_null(error, ERROR_THROTTLED, "this key has passed its limit of requests a second");
    const char *lapse = access->revoked                                                 ? "revoked"
                        : access->expires_at && access->expires_at <= g_get_real_time() ? "expired"
                                                                                        : NULL;
    if (!lapse && (access->role & attempt.allowed))
        return g_steal_pointer(&access);
    g_autofree char *note = g_strdup_printf("%s: %s", lapse ? lapse : "role", attempt.route);
    if (!audit_log(service->store, access->actor, "key.refuse", access->actor.name, note, error))
        return NULL;
    return lapse ? fail_null(error, ERROR_UNAUTHORISED, "this key is %s", lapse)
                 : fail_null(error, ERROR_FORBIDDEN, "the role %s may not %s", role_name(access->role), attempt.route);
}
