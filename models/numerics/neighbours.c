#include "models/numerics/neighbours.h"

#include "models/base/parallel.h"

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

size_t lowest_of(const double *values, size_t n, size_t k, size_t *indices)
{
    size_t found = 0;
    double bar = INFINITY;
    for (size_t i = 0; i < n && k > 0; i++) {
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
