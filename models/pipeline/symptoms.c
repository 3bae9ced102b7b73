#include "models/pipeline/symptoms.h"

#include "models/base/order.h"
#include "models/numerics/linalg.h"
#include "models/numerics/subspace.h"

#include <math.h>

enum { FEWEST_FLAT = 4 };

size_t symptom_flat_top(const double *row, size_t width)
{
    double levels[2] = {-INFINITY, -INFINITY};
    size_t counts[2] = {0};
    for (size_t j = 0; j < width; j++) {
        if (row[j] > levels[0]) {
            levels[1] = levels[0];
            counts[1] = counts[0];
        }
        size_t level = row[j] < levels[0];
        if (row[j] >= levels[level]) {
            counts[level] = row[j] == levels[level] ? counts[level] + 1 : 1;
            levels[level] = row[j];
        }
    }
    return counts[0] >= FEWEST_FLAT && counts[0] > 3 * counts[1] && 100 * counts[0] >= width ? counts[0] : 0;
}

/* With 0 for the missing values. */
static double *standardise(const Matrix *subspace, const double *row)
{
    double *values = g_new(double, subspace->cols);
    subspace_standardise(subspace, row, values);
    for (size_t j = 0; j < subspace->cols; j++)
        values[j] = isnan(values[j]) ? 0 : values[j];
    return values;
}

char *symptom_farthest_column(const Matrix *subspace, const Layout *layout, const double *row)
{
    g_autofree double *sizes = standardise(subspace, row);
    for (size_t j = 0; j < subspace->cols; j++)
        sizes[j] = fabs(sizes[j]);
    return layout_column_name(layout, subspace_column(subspace, index_of_highest(sizes, subspace->cols)));
}

static char *describe_features(const Matrix *subspace, const Layout *layout, const double *row)
{
    size_t n = subspace->cols;
    g_autofree double *scores = standardise(subspace, row);
    double mean = mean_of(scores, n);
    if (mean * mean * (double)n > scatter_of(scores, n))
        return g_strdup(mean < 0 ? "its values are far lower throughout, as in a blank or another unit"
                                 : "its values are far higher throughout, as in another unit or scale");
    g_autofree char *name = symptom_farthest_column(subspace, layout, row);
    return g_strdup_printf("its pattern differs, most of all at %s, as from a faulty value or another instrument",
                           name);
}

static double correlation(const double *a, const double *b, size_t n)
{
    return (dot(a, b, n) - (double)n * mean_of(a, n) * mean_of(b, n)) / sqrt(scatter_of(a, n) * scatter_of(b, n));
}

/* Whether the row matches the usual one much better a few points along. */
static bool is_shifted(const double *values, const double *usual, size_t n)
{
    double misfit = 1 - correlation(values, usual, n);
    for (size_t lag = 1; lag < n / 4; lag++)
        if (1 - fmax(correlation(values + lag, usual, n - lag), correlation(values, usual + lag, n - lag)) < misfit / 2)
            return true;
    return false;
}

char *symptom_describe(const Matrix *subspace, const Layout *layout, const double *row)
{
    if (layout->names)
        return describe_features(subspace, layout, row);
    size_t n = subspace->cols;
    const double *usual = subspace_centre(subspace);
    g_autofree double *values = standardise(subspace, row);
    add_scaled(values, 1, usual, n);
    double likeness = correlation(values, usual, n);
    double size = sqrt(scatter_of(values, n) / scatter_of(usual, n));
    if (size < 0.2 && !(fabs(likeness) > 0.8))
        return g_strdup("it has almost no signal, like a blank");
    if (likeness < -0.5)
        return g_strdup("its peaks point the other way, as with transmittance for absorbance");
    if (likeness > 0.9 && (size < 0.6 || size > 1.6))
        return g_strdup_printf("its signal is %.2g times the usual, as in another unit or dilution", size);
    if (layout->n_axes == 1 && is_shifted(values, usual, n))
        return g_strdup("its peaks lie elsewhere, as on a shifted axis");
    g_autofree char *name = symptom_farthest_column(subspace, layout, row);
    return g_strdup_printf("its shape differs, most of all at %s, as from a shifted axis, or another instrument or "
                           "kind of specimen",
                           name);
}
