/* Token buckets, one for each name. */
#pragma once

#include <stdbool.h>

typedef struct Throttle Throttle;

/* A rate of 0 lets everything pass. */
Throttle *throttle_new(double per_second, double burst);
void throttle_free(Throttle *throttle);

typedef enum { THROTTLE_PASSED, THROTTLE_BEGAN, THROTTLE_CONTINUES } Throttling;

/* THROTTLE_BEGAN is the first refusal since the bucket was last full. */
Throttling throttle_take(Throttle *throttle, const char *name);
