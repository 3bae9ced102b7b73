#include "models/numerics/cube.h"

#include "models/numerics/linalg.h"

#include <math.h>

static void bridge_gaps(double *scan, size_t n, size_t stride)
{
    for (size_t first = 0; first < n; first++) {
        size_t end = first;
        while (end < n && isnan(scan[end * stride]))
            end++;
        double right = end < n ? scan[end * stride] : 0;
        double left = first > 0 ? scan[(first - 1) * stride] : 0;
        for (size_t j = first; j < end; j++)
            scan[j * stride] = left + (right - left) * (double)(j - first + 1) / (double)(end - first + 1);
        first = end;
    }
}

static double missing_squares(const Cube *cube)
{
    double sum = 0;
    for (size_t m = 0; m < cube->missing->len; m++)
        sum += pow(cube->values->data[g_array_index(cube->missing, size_t, m)], 2);
    return sum;
}

Cube *cube_new(Matrix *values, size_t emissions)
{
    size_t excitations = values->cols / emissions;
    Cube *cube = g_new(Cube, 1);
    *cube = (Cube){{values->rows, emissions, excitations}, values, g_array_new(FALSE, FALSE, sizeof(size_t)), 0, 0};
    for (size_t i = 0; i < values->rows; i++) {
        double *row = matrix_row(values, i);
        double squares = dot(row, row, values->cols);
        for (size_t cell = i * values->cols; isnan(squares) && cell < (i + 1) * values->cols; cell++)
            if (isnan(values->data[cell]))
                g_array_append_val(cube->missing, cell);
        for (size_t k = 0; isnan(squares) && k < excitations; k++)
            bridge_gaps(row + k, emissions, excitations);
        cube->total += isnan(squares) ? dot(row, row, values->cols) : squares;
    }
    cube->observed = cube->total - missing_squares(cube);
    return cube;
}

Cube *cube_copy(const Cube *cube)
{
    Cube *copy = g_memdup2(cube, sizeof *cube);
    copy->values = matrix_copy(cube->values);
    copy->missing = g_array_ref(cube->missing);
    return copy;
}

void cube_free(Cube *cube)
{
    matrix_free(cube->values);
    g_array_unref(cube->missing);
    g_free(cube);
}

double cube_impute(Cube *cube, const Matrix *scores, const Matrix *basis)
{
    if (cube->missing->len == 0)
        return 0;
    g_autoptr(Matrix) by_sample = matrix_transpose(scores);
    g_autoptr(Matrix) by_cell = matrix_transpose(basis);
    double change = 0;
    cube->total = cube->observed;
    for (size_t m = 0, sample = 0; m < cube->missing->len; m++) {
        size_t index = g_array_index(cube->missing, size_t, m);
        while (index >= (sample + 1) * basis->cols)
            sample++;
        const double *amounts = matrix_row(by_sample, sample);
        const double *shapes = matrix_row(by_cell, index - sample * basis->cols);
        double estimate = 0;
        for (size_t f = 0; f < basis->rows; f++)
            estimate += amounts[f] * shapes[f];
        change += pow(estimate - cube->values->data[index], 2);
        cube->total += estimate * estimate;
        cube->values->data[index] = estimate;
    }
    return change;
}

/* Orthonormal rows that span the matrix's leading left singular vectors; NULL where it has no more rows than that. */
static Matrix *leading_subspace(const Matrix *matrix, size_t rank, Random *random)
{
    if (matrix->rows <= rank)
        return NULL;
    g_autoptr(Matrix) mixture = matrix_new(rank, matrix->rows);
    for (size_t i = 0; i < rank * matrix->rows; i++)
        mixture->data[i] = random_uniform(random) - 0.5;
    g_autoptr(Matrix) across = product(mixture, matrix);
    Matrix *basis = product_by_transpose(across, matrix);
    orthonormalise_rows(basis);
    return basis;
}

Matrix *turn_modes(const Matrix *array, const Matrix *by, size_t next)
{
    g_autoptr(Matrix) multiplied = by ? product(by, array) : NULL;
    Matrix *turned = matrix_transpose(by ? multiplied : array);
    turned->cols = turned->rows * turned->cols / next;
    turned->rows = next;
    return turned;
}

Compressed *cube_compress(const Cube *cube, size_t rank, Random random)
{
    Compressed *compressed = g_new0(Compressed, 1);
    for (size_t mode = 0; mode < N_MODES; mode++) {
        g_autoptr(Matrix) earlier = g_steal_pointer(&compressed->core);
        const Matrix *array = earlier ? earlier : cube->values;
        compressed->bases[mode] = leading_subspace(array, rank, &random);
        compressed->dims[mode] = MIN(rank, cube->dims[mode]);
        compressed->core =
            turn_modes(array, compressed->bases[mode], mode + 1 < N_MODES ? cube->dims[mode + 1] : compressed->dims[0]);
    }
    return compressed;
}

void compressed_free(Compressed *compressed)
{
    matrix_free(compressed->core);
    for (size_t mode = 0; mode < N_MODES; mode++)
        matrix_free(compressed->bases[mode]);
    g_free(compressed);
}

Matrix *outer_products(const Matrix *emission, const Matrix *excitation)
{
    Matrix *products = matrix_new(emission->rows, emission->cols * excitation->cols);
    double *cell = products->data;
    for (size_t f = 0; f < emission->rows; f++)
        for (size_t j = 0; j < emission->cols; j++)
            for (size_t k = 0; k < excitation->cols; k++)
                *cell++ = matrix_row(emission, f)[j] * matrix_row(excitation, f)[k];
    return products;
}
