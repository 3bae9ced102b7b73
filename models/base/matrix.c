#include "models/base/matrix.h"

#include "models/base/parallel.h"

#include <math.h>

static Matrix *shaped(Matrix *matrix, size_t rows, size_t cols)
{
    matrix->rows = rows;
    matrix->cols = cols;
    return matrix;
}

Matrix *matrix_new(size_t rows, size_t cols)
{
    return shaped(g_malloc0(sizeof(Matrix) + rows * cols * sizeof(double)), rows, cols);
}

Matrix *matrix_from(const void *values, size_t rows, size_t cols)
{
    Matrix *matrix = shaped(g_malloc(sizeof(Matrix) + rows * cols * sizeof(double)), rows, cols);
    if (rows > 0 && cols > 0)
        memcpy(matrix->data, values, matrix_bytes(matrix));
    return matrix;
}

Matrix *matrix_copy(const Matrix *matrix)
{
    return matrix_from(matrix->data, matrix->rows, matrix->cols);
}

Matrix *matrix_filled(size_t rows, size_t cols, double value)
{
    Matrix *matrix = matrix_new(rows, cols);
    for (size_t i = 0; i < rows * cols; i++)
        matrix->data[i] = value;
    return matrix;
}

void matrix_free(Matrix *matrix)
{
    g_free(matrix);
}

float *matrix_to_floats(const Matrix *matrix)
{
    float *values = g_new(float, matrix->rows * matrix->cols);
    for (size_t cell = 0; cell < matrix->rows * matrix->cols; cell++)
        values[cell] = (float)matrix->data[cell];
    return values;
}

Matrix *matrix_transpose(const Matrix *matrix)
{
    Matrix *turned = matrix_new(matrix->cols, matrix->rows);
    for (size_t i = 0; i < matrix->rows; i++)
        for (size_t j = 0; j < matrix->cols; j++)
            matrix_row(turned, j)[i] = matrix_row(matrix, i)[j];
    return turned;
}

json_t *matrix_to_json(const Matrix *matrix)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < matrix->rows; i++)
        json_array_append_new(rows, json_figures(matrix_row(matrix, i), matrix->cols));
    return rows;
}

VECTORISED static void add_present(const double *restrict row, size_t n, double *restrict sums, double *restrict counts)
{
    for (size_t j = 0; j < n; j++) {
        double value = row[j];
        sums[j] += isnan(value) ? 0 : value;
        counts[j] += isnan(value) ? 0 : 1;
    }
}

Matrix *mean_row(const Matrix *const *matrices, size_t n)
{
    Matrix *mean = matrix_new(1, matrices[0]->cols);
    g_autofree double *counts = g_new0(double, mean->cols);
    for (size_t m = 0; m < n; m++)
        for (size_t r = 0; r < matrices[m]->rows; r++)
            add_present(matrix_row(matrices[m], r), mean->cols, mean->data, counts);
    for (size_t j = 0; j < mean->cols; j++)
        mean->data[j] /= counts[j];
    return mean;
}
