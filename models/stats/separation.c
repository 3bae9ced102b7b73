#include "models/stats/separation.h"

#include "models/numerics/cholesky.h"
#include "models/numerics/linalg.h"
#include "models/numerics/neighbours.h"
#include "models/stats/distributions.h"

#include <math.h>

Matrix *manova_contrasts(const Cohort *cohort)
{
    Matrix *contrasts = matrix_new(MAX(cohort->n_classes - 1, 1), cohort->n);
    size_t kept = 0;
    for (size_t c = 0; c < contrasts->rows; c++) {
        double *row = matrix_row(contrasts, kept);
        for (size_t i = 0; i < cohort->n; i++)
            row[i] = cohort_regresses(cohort) ? cohort->members[i].target : cohort->members[i].label == (int)c + 1;
        double mean = mean_of(row, cohort->n);
        for (size_t i = 0; i < cohort->n; i++)
            row[i] -= mean;
        for (size_t earlier = 0; earlier < kept; earlier++)
            add_scaled(row, -dot(row, matrix_row(contrasts, earlier), cohort->n), matrix_row(contrasts, earlier),
                       cohort->n);
        double length = sqrt(dot(row, row, cohort->n));
        for (size_t i = 0; i < cohort->n; i++)
            row[i] /= length;
        kept += length > 1e-9 * fabs(mean) && length > 0;
    }
    contrasts->rows = kept;
    return contrasts;
}

double wilks_lambda(const Matrix *contrasts, const double *columns, size_t n_columns)
{
    size_t n = contrasts->cols;
    size_t p = MIN(n_columns, MANOVA_MOST_COLUMNS);
    double means[MANOVA_MOST_COLUMNS] = {0};
    double total[MANOVA_MOST_COLUMNS * MANOVA_MOST_COLUMNS] = {0};
    double left[MANOVA_MOST_COLUMNS * MANOVA_MOST_COLUMNS] = {0};
    for (size_t a = 0; a < p; a++) {
        means[a] = mean_of(columns + a * n, n);
        for (size_t b = 0; b <= a; b++) {
            for (size_t i = 0; i < n; i++)
                total[a * p + b] += (columns[a * n + i] - means[a]) * (columns[b * n + i] - means[b]);
            left[a * p + b] = total[a * p + b] * (a == b ? 1 + 1e-12 : 1);
        }
    }
    for (size_t c = 0; c < contrasts->rows; c++)
        for (size_t a = 0; a < p; a++) {
            means[a] = dot(matrix_row(contrasts, c), columns + a * n, n);
            for (size_t b = 0; b <= a; b++)
                left[a * p + b] -= means[a] * means[b];
        }
    if (cholesky_factor(total, p, 1e-10) < p)
        return 1;
    return cholesky_factor(left, p, 0) < p
               ? 1e-12
               : fmin(exp(cholesky_log_determinant(left, p) - cholesky_log_determinant(total, p)), 1);
}

Verdict manova_log_test(double lambda, size_t points, size_t n_columns, size_t n_contrasts)
{
    double p = (double)n_columns;
    double q = (double)n_contrasts;
    double root = p * p + q * q > 5 ? sqrt((p * p * q * q - 4) / (p * p + q * q - 5)) : 1;
    double degrees = ((double)points - 1 - (p + q + 1) / 2) * root - p * q / 2 + 1;
    double f = (pow(lambda, -1 / root) - 1) * degrees / (p * q);
    return degrees > 0 && q > 0 ? (Verdict){f, f_log_upper_tail(f, p * q, degrees)} : (Verdict){NAN, NAN};
}

static double lambda_of(const Cohort *cohort, size_t *n_contrasts)
{
    g_autoptr(Matrix) contrasts = manova_contrasts(cohort);
    g_autoptr(Matrix) means = cohort_member_means(cohort);
    g_autoptr(Matrix) columns = matrix_transpose(means);
    *n_contrasts = contrasts->rows;
    return wilks_lambda(contrasts, columns->data, columns->rows);
}

json_t *manova_describe(const Cohort *cohort)
{
    size_t contrasts = 0;
    double lambda = lambda_of(cohort, &contrasts);
    Verdict verdict = manova_log_test(lambda, cohort->n, cohort->layout->width, contrasts);
    return json_pack("{so so so}", "wilks_lambda", json_figure(lambda), "f", json_figure(verdict.statistic), "p",
                     json_figure(exp(verdict.p)));
}

double davies_bouldin(const Cohort *cohort)
{
    if (cohort_regresses(cohort))
        return lambda_of(cohort, &(size_t){0});
    size_t k = cohort->n_classes;
    g_autoptr(Matrix) points = cohort_member_means(cohort);
    g_autofree double *labels = g_new(double, cohort->n);
    for (size_t i = 0; i < cohort->n; i++)
        labels[i] = cohort->members[i].label;
    g_autoptr(Matrix) work = matrix_new(3, k);
    double *counts = matrix_row(work, 0);
    double *spreads = matrix_row(work, 1);
    double *apart = matrix_row(work, 2);
    g_autoptr(Matrix) centres = centre_within_classes(points, labels, k, counts);
    for (size_t i = 0; i < cohort->n; i++)
        spreads[(size_t)labels[i]] +=
            sqrt(dot(matrix_row(points, i), matrix_row(points, i), points->cols)) / counts[(size_t)labels[i]];
    double index = 0;
    for (size_t a = 0; a < k; a++) {
        squared_distances(centres, matrix_row(centres, a), apart);
        double worst = 0;
        for (size_t b = 0; b < k; b++)
            worst = b == a ? worst : fmax(worst, apart[b] > 0 ? (spreads[a] + spreads[b]) / sqrt(apart[b]) : 1e30);
        index += worst / (double)k;
    }
    return index;
}

Matrix *column_contrasts(const Cohort *cohort)
{
    size_t width = cohort->layout->width;
    g_autoptr(Matrix) slope = cohort_regresses(cohort) ? manova_contrasts(cohort) : NULL;
    g_autoptr(Matrix) counts = matrix_new(1, cohort->n_classes);
    g_autoptr(Matrix) means = matrix_new(cohort->n_classes, width);
    for (size_t i = 0; i < cohort->n; i++)
        counts->data[cohort->members[i].label]++;
    for (size_t i = 0; i < cohort->n && (!slope || slope->rows); i++) {
        const Member *member = &cohort->members[i];
        double weight = slope ? slope->data[i] / sqrt((double)cohort->n) : 1 / counts->data[member->label];
        for (size_t r = 0; r < member->rows->rows; r++)
            add_scaled(matrix_row(means, (size_t)member->label), weight / (double)member->rows->rows,
                       matrix_row(member->rows, r), width);
    }
    Matrix *contrasts = matrix_from(matrix_row(means, cohort->n_classes == 2), 1, width);
    if (cohort->n_classes == 2)
        add_scaled(contrasts->data, -1, means->data, width);
    for (size_t j = 0; cohort->n_classes > 2 && j < width; j++) {
        double lowest = means->data[j];
        for (size_t c = 1; c < means->rows; c++) {
            lowest = fmin(lowest, matrix_row(means, c)[j]);
            contrasts->data[j] = fmax(contrasts->data[j], matrix_row(means, c)[j]);
        }
        contrasts->data[j] -= lowest;
    }
    return contrasts;
}
