#include "models/stats/association.h"

#include "models/base/order.h"
#include "models/numerics/linalg.h"
#include "models/stats/distributions.h"

#include <math.h>

enum { NEIGHBOURS = 3 };

Classes *classes_new(const double *labels, size_t n, size_t n_classes)
{
    Classes classes = {n, n_classes, labels, g_new0(double, n_classes), g_new0(double, n + 1)};
    for (size_t i = 0; i < n; i++) {
        classes.counts[(size_t)labels[i]]++;
        classes.digamma[i + 1] = polygamma(0, (double)i + 1);
    }
    return g_memdup2(&classes, sizeof classes);
}

void classes_free(Classes *classes)
{
    g_free(classes->counts);
    g_free(classes->digamma);
    g_free(classes);
}

double anova_f(const Classes *classes, const double *values)
{
    double mean = mean_of(values, classes->n);
    double total = scatter_of(values, classes->n);
    g_autofree double *sums = g_new0(double, classes->n_classes);
    for (size_t i = 0; i < classes->n; i++)
        sums[(size_t)classes->labels[i]] += values[i] - mean;
    double between = 0;
    for (size_t c = 0; c < classes->n_classes; c++)
        between += sums[c] * sums[c] / fmax(classes->counts[c], 1);
    if (!(total > 1e-24 * mean * mean * (double)classes->n))
        return 0;
    double groups = (double)classes->n_classes;
    return between / (groups - 1) / (fmax(total - between, 1e-12 * total) / fmax((double)classes->n - groups, 1));
}

/* How many steps outwards it takes from a point to meet that many of its own class. The ends hold infinities. */
static size_t steps_to_neighbours(const double *sorted, const double *labels, size_t point, size_t wanted)
{
    size_t left = point - 1;
    size_t right = point + 1;
    while (wanted > 0) {
        bool goes_left = sorted[point] - sorted[left] < sorted[right] - sorted[point];
        wanted -= labels[goes_left ? left : right] == labels[point];
        left -= goes_left;
        right += !goes_left;
    }
    return right - left - 2;
}

double mutual_information(const Classes *classes, double *values, Random random)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < classes->n; i++) {
        low = MIN(low, values[i]);
        high = MAX(high, values[i]);
    }
    if (!(high - low > 1e-12 * fabs(high)))
        return 0;
    for (size_t i = 0; i < classes->n; i++)
        values[i] = (values[i] - low) / (high - low) + 1e-10 * random_uniform(&random);
    g_autofree size_t *order = order_ascending(values, classes->n);
    g_autofree double *sorted = g_new0(double, 2 * (classes->n + 2));
    double *labels = sorted + classes->n + 2;
    size_t n = 0;
    for (size_t i = 0; i < classes->n; i++)
        if (classes->counts[(size_t)classes->labels[order[i]]] > 1) {
            sorted[++n] = values[order[i]];
            labels[n] = classes->labels[order[i]];
        }
    sorted[0] = -INFINITY;
    sorted[n + 1] = INFINITY;
    const double *digamma = classes->digamma;
    double sum = 0;
    for (size_t point = 1; point <= n; point++) {
        size_t own = (size_t)classes->counts[(size_t)labels[point]];
        size_t neighbours = MIN(NEIGHBOURS, own - 1);
        sum += digamma[neighbours] - digamma[own] - digamma[steps_to_neighbours(sorted, labels, point, neighbours)];
    }
    return fmax(0, digamma[n] + sum / (double)n);
}
