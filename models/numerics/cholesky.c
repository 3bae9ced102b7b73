#include "models/numerics/cholesky.h"

#include "models/numerics/linalg.h"

#include <lapacke.h>
#include <math.h>

enum { FEW_ROWS = 48 };

static inline double short_dot(const double *a, const double *b, size_t n)
{
    double sum = 0;
    for (size_t k = 0; k < n; k++)
        sum += a[k] * b[k];
    return sum;
}

size_t cholesky_factor(double *matrix, size_t n, double tolerance)
{
    for (size_t j = 0; j < n; j++) {
        double *pivot_row = matrix + j * n;
        double pivot = pivot_row[j] - short_dot(pivot_row, pivot_row, j);
        if (!(pivot > tolerance * pivot_row[j]))
            return j;
        pivot_row[j] = sqrt(pivot);
        double inverse = 1 / pivot_row[j];
        for (double *row = pivot_row + n; row < matrix + n * n; row += n)
            row[j] = (row[j] - short_dot(row, pivot_row, j)) * inverse;
    }
    return n;
}

void cholesky_solve(const double *factor, size_t n, double *b)
{
    for (size_t i = 0; i < n; i++)
        b[i] = (b[i] - short_dot(factor + i * n, b, i)) / factor[i * n + i];
    for (size_t i = n; i-- > 0;) {
        b[i] /= factor[i * n + i];
        for (size_t k = 0; k < i; k++)
            b[k] -= factor[i * n + k] * b[i];
    }
}

void cholesky_invert(const double *factor, size_t n, double *upper)
{
    for (size_t i = 0; i < n; i++) {
        double inverse = 1 / factor[i * n + i];
        for (size_t j = 0; j < i; j++) {
            upper[j * n + i] = -short_dot(factor + i * n + j, upper + j * n + j, i - j) * inverse;
            upper[i * n + j] = 0;
        }
        upper[i * n + i] = inverse;
    }
}

double cholesky_log_determinant(const double *factor, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += log(factor[i * n + i]);
    return 2 * sum;
}

Matrix *cholesky_factor_ridged(const Matrix *matrix)
{
    size_t n = matrix->rows;
    Matrix *factor = matrix_copy(matrix);
    for (int exponent = -12; cholesky_factor(factor->data, n, 1e-14) < n && exponent <= 0; exponent += 2) {
        memcpy(factor->data, matrix->data, matrix_bytes(matrix));
        for (double *diagonal = factor->data; diagonal < factor->data + n * n; diagonal += n + 1)
            *diagonal = *diagonal > 0 ? *diagonal * (1 + pow(10, exponent)) : 1;
    }
    return factor;
}

Matrix *cholesky_inverse(const Matrix *matrix)
{
    g_autoptr(Matrix) inverse = matrix->rows > FEW_ROWS ? matrix_copy(matrix) : NULL;
    int n = (int)matrix->rows;
    if (inverse && LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', n, inverse->data, n) == 0 &&
        LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'U', n, inverse->data, n) == 0) {
        for (size_t i = 0; i < inverse->rows; i++)
            for (size_t j = 0; j < i; j++)
                matrix_row(inverse, j)[i] = matrix_row(inverse, i)[j];
        return g_steal_pointer(&inverse);
    }
    g_autoptr(Matrix) factor = cholesky_factor_ridged(matrix);
    g_autoptr(Matrix) upper = matrix_new(matrix->rows, matrix->rows);
    cholesky_invert(factor->data, matrix->rows, upper->data);
    return row_gram(upper);
}
