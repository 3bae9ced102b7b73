#include "models/base/matrix.h"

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

void matrix_free(Matrix *matrix)
{
    g_free(matrix);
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
