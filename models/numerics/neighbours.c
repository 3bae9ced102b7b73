#include "models/numerics/neighbours.h"

#include "models/base/parallel.h"
#include "models/numerics/linalg.h"

#include <math.h>

VECTORISED void squared_distances(const Matrix *rows, const double *point, double *distances)
{
    for (size_t i = 0; i < rows->rows; i++) {
        const double *row = matrix_row(rows, i);
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t j = 0; j < rows->cols; j++)
            sum += (row[j] - point[j]) * (row[j] - point[j]);
        distances[i] = sum;
    }
}

enum { STRETCH = 16, LANES = 32, POINTS_A_TASK = 32 };

static inline bool any_below(const double *values, double bar)
{
    gint64 below = 0;
    for (size_t i = 0; i < STRETCH; i++)
        below |= values[i] < bar ? -1 : 0;
    return below != 0;
}

/* A bar that k values are under, which spares most insertions: just above the k-th lowest of the lanes' minima. */
static inline double first_bar(const double *values, size_t n, size_t k)
{
    if (k > STRETCH || n < (size_t)8 * LANES)
        return INFINITY;
    double minima[LANES];
    for (size_t lane = 0; lane < LANES; lane++)
        minima[lane] = INFINITY;
    for (size_t i = 0; i + LANES <= n; i += LANES)
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++)
            minima[lane] = values[i + lane] < minima[lane] ? values[i + lane] : minima[lane];
    double bar = INFINITY;
    for (size_t lane = 0; lane < LANES; lane++) {
        size_t rank = 0;
        for (size_t other = 0; other < LANES; other++)
            rank += minima[other] <= minima[lane];
        bar = MIN(bar, rank >= k ? minima[lane] : INFINITY);
    }
    return nextafter(bar, INFINITY);
}

VECTORISED size_t lowest_of(const double *values, size_t n, size_t k, size_t *indices)
{
    size_t found = 0;
    double bar = first_bar(values, n, k);
    for (size_t i = 0; i < n && k > 0; i++) {
        while (i % STRETCH == 0 && i + STRETCH < n && !any_below(values + i, bar))
            i += STRETCH;
        if (!(values[i] < bar))
            continue;
        size_t place = found < k ? found++ : k - 1;
        for (; place > 0 && values[indices[place - 1]] > values[i]; place--)
            indices[place] = indices[place - 1];
        indices[place] = i;
        bar = found == k ? values[indices[k - 1]] : bar;
    }
    return found;
}

typedef struct {
    const Matrix *rows, *points;
    const Matrix *centre;
    const Matrix *lifted; /* each centred row, and then its squared length */
    Neighbours *found;
} Search;

/* The products rank the rows but lose digits, so the distances to those found are taken anew. */
static void measure_found(const Search *search, size_t point)
{
    size_t k = search->found->k;
    size_t *indices = search->found->indices + point * k;
    double *distances = matrix_row(search->found->distances, point);
    for (size_t i = 0; i < k; i++) {
        size_t index = indices[i];
        const double *row = matrix_row(search->rows, index);
        const double *own = matrix_row(search->points, point);
        double square = 0;
#pragma omp simd reduction(+ : square)
        for (size_t j = 0; j < search->rows->cols; j++)
            square += (row[j] - own[j]) * (row[j] - own[j]);
        size_t place = i;
        for (; place > 0 && distances[place - 1] > sqrt(square); place--) {
            distances[place] = distances[place - 1];
            indices[place] = indices[place - 1];
        }
        distances[place] = sqrt(square);
        indices[place] = index;
    }
}

static bool search_some(void *context, size_t task, GError **error UNUSED)
{
    const Search *search = context;
    size_t first = task * POINTS_A_TASK;
    size_t p = search->rows->cols;
    g_autoptr(Matrix) points = matrix_filled(MIN(POINTS_A_TASK, search->points->rows - first), p + 1, 1);
    for (size_t i = 0; i < points->rows; i++)
        for (size_t j = 0; j < p; j++)
            matrix_row(points, i)[j] = -2 * (matrix_row(search->points, first + i)[j] - search->centre->data[j]);
    g_autoptr(Matrix) farness = product_by_transpose(points, search->lifted);
    for (size_t i = 0; i < points->rows; i++) {
        lowest_of(matrix_row(farness, i), farness->cols, search->found->k,
                  search->found->indices + (first + i) * search->found->k);
        measure_found(search, first + i);
    }
    return true;
}

Neighbours *neighbours_find(const Matrix *rows, const Matrix *points, size_t k)
{
    k = MIN(k, rows->rows);
    Neighbours *found = g_new(Neighbours, 1);
    *found = (Neighbours){k, g_new0(size_t, points->rows * k), matrix_new(points->rows, k)};
    g_autoptr(Matrix) centre = matrix_from(rows->data, 1, rows->cols); /* any row will do */
    g_autoptr(Matrix) lifted = matrix_new(rows->rows, rows->cols + 1);
    squared_distances(rows, centre->data, lifted->data);
    for (size_t i = rows->rows; i-- > 0;) {
        matrix_row(lifted, i)[rows->cols] = lifted->data[i];
        for (size_t j = rows->cols; j-- > 0;)
            matrix_row(lifted, i)[j] = matrix_row(rows, i)[j] - centre->data[j];
    }
    parallel_for((points->rows + POINTS_A_TASK - 1) / POINTS_A_TASK, search_some,
                 &(Search){rows, points, centre, lifted, found}, NULL);
    return found;
}

void neighbours_free(Neighbours *neighbours)
{
    g_free(neighbours->indices);
    matrix_free(neighbours->distances);
    g_free(neighbours);
}
