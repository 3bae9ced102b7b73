/* Loops over all cores. */
#pragma once

#include "models/base/error.h"

/* Compiles a hot function for AVX2 too; the loader picks the version that the processor can run. */
#if defined(__x86_64__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

typedef bool ParallelTask(void *context, size_t index, GError **error);

/* Runs the task for 0 to n - 1. After a failure later tasks are skipped, and the error is that of the lowest
 * failing index whatever the number of threads. A loop inside another runs on its caller's thread. */
bool parallel_for(size_t n, ParallelTask *task, void *context, GError **error);
