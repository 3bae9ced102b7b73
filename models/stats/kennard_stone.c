#include "models/stats/kennard_stone.h"

#include "models/numerics/linalg.h"

#include <math.h>

static double squared_distance(const Matrix *gram, size_t a, size_t b)
{
    return matrix_row(gram, a)[a] + matrix_row(gram, b)[b] - 2 * matrix_row(gram, a)[b];
}

size_t *kennard_stone_order(const Matrix *points)
{
    size_t n = points->rows;
    g_autoptr(Matrix) centred = matrix_copy(points);
    for (size_t i = 0; i < n * points->cols; i++)
        centred->data[i] = isnan(centred->data[i]) ? 0 : centred->data[i];
    matrix_free(centre_columns(centred));
    g_autoptr(Matrix) gram = row_gram(centred);

    size_t next = 0;
    double furthest = -1;
    for (size_t a = 0; a < n; a++)
        for (size_t b = a + 1; b < n; b++)
            if (squared_distance(gram, a, b) > furthest) {
                furthest = squared_distance(gram, a, b);
                next = a;
            }

    size_t *order = g_new(size_t, n);
    g_autofree double *nearest = g_new(double, n);
    for (size_t i = 0; i < n; i++)
        nearest[i] = INFINITY;
    for (size_t k = 0; k < n; k++) {
        order[k] = next;
        nearest[next] = -INFINITY;
        for (size_t i = 0; i < n; i++)
            nearest[i] = fmin(nearest[i], squared_distance(gram, order[k], i));
        for (size_t i = 0; i < n; i++)
            if (nearest[i] > nearest[next])
                next = i;
    }
    return order;
}
