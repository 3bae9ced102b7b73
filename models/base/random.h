/* Random streams that depend on a seed and a path of keys alone, never on threads or on the order of work.
 * The generator is SplitMix64 (Steele, Lea and Flood 2014). */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

Random random_seeded(uint64_t seed);

/* An independent stream, named by a purpose and an index. The parent does not advance. */
Random random_stream(Random parent, const char *purpose, uint64_t index);

/* In [0, 1). */
double random_uniform(Random *random);
double random_normal(Random *random);

/* In 0 to n - 1. */
size_t random_below(Random *random, size_t n);

/* 0 to n - 1 in random order, for g_free. */
size_t *random_order(Random *random, size_t n);
