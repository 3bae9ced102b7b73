/* A dense matrix of doubles, row by row. */
#pragma once

#include "models/base/json.h"

typedef struct {
    size_t rows, cols;
    double data[];
} Matrix;

/* Filled with zeros. */
Matrix *matrix_new(size_t rows, size_t cols);

/* A copy of rows * cols values. */
Matrix *matrix_from(const void *values, size_t rows, size_t cols);

Matrix *matrix_copy(const Matrix *matrix);
Matrix *matrix_filled(size_t rows, size_t cols, double value);

void matrix_free(Matrix *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matrix, matrix_free)

static inline double *matrix_row(const Matrix *matrix, size_t row)
{
    return (double *)matrix->data + row * matrix->cols;
}

static inline size_t matrix_bytes(const Matrix *matrix)
{
    return matrix->rows * matrix->cols * sizeof(double);
}

/* Its values in single precision, for g_free. */
float *matrix_to_floats(const Matrix *matrix);
Matrix *matrix_transpose(const Matrix *matrix);

/* A list of rows. */
json_t *matrix_to_json(const Matrix *matrix);

/* The mean of all the rows of n matrices, over the values that are not NaN. NaN where there is none. */
Matrix *mean_row(const Matrix *const *matrices, size_t n);
