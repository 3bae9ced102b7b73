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

size_t *order_ascending(const double *values, size_t n)
{
    size_t *order = g_new(size_t, n);
    bool sorted = true;
    for (size_t i = 0; i < n; i++) {
        order[i] = i;
        sorted &= i == 0 || values[i - 1] <= values[i];
    }
    if (!sorted)
        g_qsort_with_data(order, (int)n, sizeof *order, by_value, (void *)values);
    return order;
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
