#include "models/stats/moderated.h"

#include "models/base/order.h"
#include "models/numerics/linalg.h"
#include "models/stats/distributions.h"

#include <math.h>

enum { VARIANCE, DEGREES, UNSCALED_ERROR, N_FITTED };

typedef struct {
    const Matrix *design, *weights;
    Matrix *result, *fitted;
} Fitting;

static void fit_feature(void *context, size_t column, double *values, size_t n)
{
    const Fitting *fitting = context;
    g_autoptr(Matrix) own_design = isnan(dot(values, values, n)) ? matrix_copy(fitting->design) : NULL;
    const Matrix *design = own_design ? own_design : fitting->design;
    double present = (double)n;
    for (size_t i = 0; own_design && i < n; i++) {
        for (size_t term = 0; isnan(values[i]) && term < design->rows; term++)
            matrix_row(own_design, term)[i] = 0;
        present -= isnan(values[i]) != 0;
        values[i] = isnan(values[i]) ? 0 : values[i];
    }
    matrix_row(fitting->result, MODERATED_MEAN)[column] = mean_of(values, n) * (double)n / present;
    g_autoptr(Matrix) own_weights = own_design ? least_squares_weights(own_design, NULL) : NULL;
    const Matrix *weights = own_design ? own_weights : fitting->weights;
    if (!weights)
        return;
    g_autofree double *residuals = g_memdup2(values, n * sizeof *values);
    double effect = 0;
    for (size_t term = 0; term < design->rows; term++)
        add_scaled(residuals, -(effect = dot(matrix_row(weights, term), values, n)), matrix_row(design, term), n);
    const double *last = matrix_row(weights, design->rows - 1);
    double degrees = present - (double)design->rows;
    matrix_row(fitting->result, MODERATED_EFFECT)[column] = effect;
    matrix_row(fitting->fitted, VARIANCE)[column] = degrees > 0 ? dot(residuals, residuals, n) / degrees : 0;
    matrix_row(fitting->fitted, DEGREES)[column] = degrees;
    matrix_row(fitting->fitted, UNSCALED_ERROR)[column] = sqrt(dot(last, last, n));
}

/* Newton's method on the reciprocal, which is nearly straight. */
static double inverse_trigamma(double x)
{
    if (x > 1e7 || x < 1e-6)
        return x > 1e7 ? 1 / sqrt(x) : 1 / x;
    double y = 0.5 + 1 / x;
    for (int iteration = 0; iteration < 50; iteration++) {
        double step = polygamma(1, y) * (1 - polygamma(1, y) / x) / polygamma(2, y);
        y += step;
        if (-step / y < 1e-8)
            break;
    }
    return y;
}

/* Matches the moments of the log variances to those of a scaled F. Variances of zero are lifted to 1e-5 of the median.
 */
static Prior estimate_prior(const Matrix *fitted)
{
    g_autofree double *variances = g_new0(double, fitted->cols);
    g_autofree double *halves = g_new0(double, fitted->cols);
    size_t n = 0;
    for (size_t j = 0; j < fitted->cols; j++)
        if (matrix_row(fitted, DEGREES)[j] > 0) {
            variances[n] = matrix_row(fitted, VARIANCE)[j];
            halves[n++] = matrix_row(fitted, DEGREES)[j] / 2;
        }
    if (n < 2)
        return (Prior){0, 0};
    g_autofree double *logs = g_memdup2(variances, n * sizeof *logs);
    double median = quantile_in_place(logs, n, 0.5);
    double expected = 0;
    for (size_t j = 0; j < n; j++) {
        variances[j] = fmax(variances[j], 1e-5 * (median > 0 ? median : 1));
        logs[j] = log(variances[j]) - polygamma(0, halves[j]) + log(halves[j]);
        expected += polygamma(1, halves[j]) / (double)n;
    }
    double excess = scatter_of(logs, n) / (double)(n - 1) - expected;
    if (excess <= 0)
        return (Prior){INFINITY, mean_of(variances, n)};
    double half = inverse_trigamma(excess);
    return (Prior){2 * half, exp(mean_of(logs, n) + polygamma(0, half) - log(half))};
}

Matrix *moderated_test(const Cohort *cohort, const Matrix *design, Prior *prior, GError **error)
{
    g_autoptr(Matrix) weights = least_squares_weights(design, error);
    if (!weights)
        return NULL;
    size_t width = cohort->layout->width;
    Matrix *result = matrix_filled(N_MODERATED, width, NAN);
    g_autoptr(Matrix) fitted = matrix_new(N_FITTED, width);
    cohort_each_column(cohort, fit_feature, &(Fitting){design, weights, result, fitted});
    *prior = estimate_prior(fitted);
    double pooled = mean_of(matrix_row(fitted, DEGREES), width) * (double)width;
    for (size_t j = 0; j < width; j++) {
        double degrees = matrix_row(fitted, DEGREES)[j];
        double variance = isinf(prior->degrees)
                              ? prior->variance
                              : (degrees * matrix_row(fitted, VARIANCE)[j] + prior->degrees * prior->variance) /
                                    (degrees + prior->degrees);
        double t = matrix_row(result, MODERATED_EFFECT)[j] / (matrix_row(fitted, UNSCALED_ERROR)[j] * sqrt(variance));
        matrix_row(result, MODERATED_T)[j] = t;
        matrix_row(result, MODERATED_P)[j] = student_two_sided(t, fmin(degrees + prior->degrees, pooled));
    }
    return result;
}
