#include "models/base/parallel.h"

#include <omp.h>
#include <stdatomic.h>

/* OpenBLAS has buffers for 64 callers at once. */
enum { MOST_THREADS = 32 };

static bool serial_for(size_t n, ParallelTask *task, void *context, GError **error)
{
    for (size_t i = 0; i < n; i++)
        if (!task(context, i, error))
            return false;
    return true;
}

bool parallel_for(size_t n, ParallelTask *task, void *context, GError **error)
{
    if (n < 2 || omp_in_parallel())
        return serial_for(n, task, context, error);
    atomic_size_t first_failure = n;
    GError *first_error = NULL;
#pragma omp parallel for schedule(dynamic) num_threads(MIN(omp_get_max_threads(), MOST_THREADS))
    for (size_t i = 0; i < n; i++) {
        g_autoptr(GError) failure = NULL;
        if (i > atomic_load(&first_failure) || task(context, i, &failure))
            continue;
#pragma omp critical(parallel_failure)
        if (i < atomic_load(&first_failure)) {
            atomic_store(&first_failure, i);
            g_clear_error(&first_error);
            first_error = g_steal_pointer(&failure);
        }
    }
    if (first_error)
        g_propagate_error(error, first_error);
    return atomic_load(&first_failure) == n;
}
