#include "models/base/order.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

static int by_value(const void *a, const void *b, void *values)
{
    double x = ((const double *)values)[*(const size_t *)a];
    double y = ((const double *)values)[*(const size_t *)b];
    return (x > y) - (x < y);
}

enum { FEW = 24, DEEPEST = 6 };

static void insertion_sort(const double *values, size_t *order, size_t n)
{
    for (size_t i = 1; i < n; i++) {
        size_t moved = order[i];
        size_t j = i;
        for (; j > 0 && values[order[j - 1]] > values[moved]; j--)
            order[j] = order[j - 1];
        order[j] = moved;
    }
}

/* Deals the indices into n buckets of equal width, and each crowded bucket likewise, which leaves little for an
 * insertion sort to do. O(n) on measurements; the depth bounds it by O(n log n) on anything else. */
// NOLINTNEXTLINE(misc-no-recursion)
static void deal(const double *values, size_t *order, size_t n, int depth)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < n; i++) {
        low = MIN(low, values[order[i]]);
        high = MAX(high, values[order[i]]);
    }
    double density = (double)(n - 1) / (high - low);
    if (low == high)
        return;
    if (depth == DEEPEST || !isfinite(density) || density == 0) {
        g_qsort_with_data(order, (int)n, sizeof *order, by_value, (void *)values);
        return;
    }
    g_autofree guint32 *ends = g_new0(guint32, n + 1);
    g_autofree size_t *dealt = g_memdup2(order, n * sizeof *order);
    for (size_t i = 0; i < n; i++)
        ends[(ptrdiff_t)((values[dealt[i]] - low) * density) + 1]++;
    for (size_t b = 1; b < n; b++)
        ends[b] += ends[b - 1];
    for (size_t i = 0; i < n; i++)
        order[ends[(ptrdiff_t)((values[dealt[i]] - low) * density)]++] = dealt[i];
    for (size_t b = 0, first = 0; b < n; first = ends[b++])
        if (ends[b] - first > FEW)
            deal(values, order + first, ends[b] - first, depth + 1);
}

size_t *order_ascending(const double *values, size_t n)
{
    size_t *order = g_new(size_t, n);
    for (size_t i = 0; i < n; i++)
        order[i] = i;
    if (n > FEW)
        deal(values, order, n, 0);
    insertion_sort(values, order, n);
    return order;
}

size_t index_of_highest(const double *values, size_t n)
{
    size_t top = 0;
    for (size_t i = 1; i < n; i++)
        top = values[i] > values[top] ? i : top;
    return top;
}

size_t count_below(const double *ascending, size_t n, double x)
{
    size_t low = 0;
    while (low < n) {
        size_t middle = low + (n - low) / 2;
        if (ascending[middle] < x)
            low = middle + 1;
        else
            n = middle;
    }
    return low;
}

/* Hoare's selection: puts the value of rank k at k, with nothing larger before it and nothing smaller after. */
static void select_rank(double *values, ptrdiff_t n, ptrdiff_t k)
{
    for (ptrdiff_t low = 0, high = n - 1; low < high;) {
        double pivot = values[low + (high - low) / 2];
        ptrdiff_t i = low;
        ptrdiff_t j = high;
        while (i <= j) {
            while (values[i] < pivot)
                i++;
            while (values[j] > pivot)
                j--;
            if (i <= j) {
                double moved = values[i];
                values[i++] = values[j];
                values[j--] = moved;
            }
        }
        if (j < k)
            low = i;
        if (k < i)
            high = j;
    }
}

double quantile_in_place(double *values, size_t n, double fraction)
{
    if (n == 0)
        return NAN;
    double place = fraction * (double)(n - 1);
    size_t below = (size_t)place;
    select_rank(values, (ptrdiff_t)n, (ptrdiff_t)below);
    if (place == (double)below)
        return values[below];
    double next = INFINITY;
    for (size_t i = below + 1; i < n; i++)
        next = MIN(next, values[i]);
    return values[below] + (place - (double)below) * (next - values[below]);
}
