#include "models/service/throttle.h"

#include <glib.h>

enum { MOST_BUCKETS = 100000 };

typedef struct {
    double tokens;
    gint64 counted_at;
    bool refusing;
} Bucket;

struct Throttle {
    GMutex lock;
    GHashTable *buckets;
    double per_second, burst;
};

Throttle *throttle_new(double per_second, double burst)
{
    Throttle *throttle = g_new(Throttle, 1);
    *throttle = (Throttle){.buckets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                           .per_second = per_second,
                           .burst = burst};
    return throttle;
}

void throttle_free(Throttle *throttle)
{
    g_hash_table_unref(throttle->buckets);
    g_free(throttle);
}

Throttling throttle_take(Throttle *throttle, const char *name)
{
    if (throttle->per_second == 0)
        return THROTTLE_PASSED;
    g_mutex_lock(&throttle->lock);
    gint64 now = g_get_monotonic_time();
    Bucket *bucket = g_hash_table_lookup(throttle->buckets, name);
    if (!bucket) {
        if (g_hash_table_size(throttle->buckets) == MOST_BUCKETS)
            g_hash_table_remove_all(throttle->buckets);
        bucket = g_memdup2(&(Bucket){throttle->burst, now, false}, sizeof(Bucket));
        g_hash_table_insert(throttle->buckets, g_strdup(name), bucket);
    }
    double earned = (double)(now - bucket->counted_at) / G_USEC_PER_SEC * throttle->per_second;
    bucket->tokens = MIN(bucket->tokens + earned, throttle->burst);
    bucket->counted_at = now;
    bucket->refusing &= bucket->tokens < throttle->burst;
    Throttling outcome = bucket->tokens >= 1 ? THROTTLE_PASSED : bucket->refusing ? THROTTLE_CONTINUES : THROTTLE_BEGAN;
    bucket->tokens -= outcome == THROTTLE_PASSED;
    bucket->refusing |= outcome != THROTTLE_PASSED;
    g_mutex_unlock(&throttle->lock);
    return outcome;
}
