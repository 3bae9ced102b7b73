#include "models/base/random.h"

#include <glib.h>
#include <math.h>

static const uint64_t GOLDEN = 0x9E3779B97F4A7C15U;

static uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
}

Random random_seeded(uint64_t seed)
{
    return (Random){scramble(seed + GOLDEN)};
}

Random random_stream(Random parent, const char *purpose, uint64_t index)
{
    uint64_t state = parent.state;
    for (const char *letter = purpose; *letter; letter++)
        state = scramble(state + GOLDEN + (unsigned char)*letter);
    return (Random){scramble(state ^ scramble(index + GOLDEN))};
}

double random_uniform(Random *random)
{
    random->state += GOLDEN;
    return (double)(scramble(random->state) >> 11U) * 0x1p-53;
}

double random_normal(Random *random)
{
    double radius = sqrt(-2 * log(1 - random_uniform(random)));
    return radius * cos(2 * G_PI * random_uniform(random));
}

size_t random_below(Random *random, size_t n)
{
    return (size_t)(random_uniform(random) * (double)n);
}

size_t *random_order(Random *random, size_t n)
{
    size_t *order = g_new0(size_t, n);
    for (size_t i = 0; i < n; i++) {
        size_t j = random_below(random, i + 1);
        order[i] = order[j];
        order[j] = i;
    }
    return order;
}
