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

Matrix *matrix_transpose(const Matrix *matrix);

/* A list of rows. */
json_t *matrix_to_json(const Matrix *matrix);
