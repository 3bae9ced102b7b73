#include "models/numerics/subspace.h"

#include "models/numerics/linalg.h"

#include <math.h>

/* The rows of a subspace. Each loading is as long as its component's standard deviation. */
enum { COLUMN, KNEE, CENTRE, WEIGHT, LOADINGS };
enum { MOST_COLUMNS = 2048, MOST_ROWS = 1000, POWER_STEPS = 2, FILLING_STEPS = 20 };

/* Below this share of a column's geometric mean, its scale is linear. */
static const double KNEE_SHARE = 0.1;

size_t subspace_column(const Matrix *subspace, size_t index)
{
    return (size_t)matrix_row(subspace, COLUMN)[index];
}

const double *subspace_centre(const Matrix *subspace)
{
    return matrix_row(subspace, CENTRE);
}

void subspace_standardise(const Matrix *subspace, const double *row, double *out)
{
    const double *knee = matrix_row(subspace, KNEE);
    const double *centre = matrix_row(subspace, CENTRE);
    const double *weight = matrix_row(subspace, WEIGHT);
    for (size_t j = 0; j < subspace->cols; j++) {
        double value = row[subspace_column(subspace, j)];
        out[j] = weight[j] == 0 ? 0 : ((knee[j] > 0 ? asinh(value / knee[j]) : value) - centre[j]) * weight[j];
    }
}

static Matrix *choose_columns(SubspaceShape shape)
{
    size_t offered = 0;
    for (size_t j = 0; j < shape.width; j++)
        offered += !shape.among || shape.among[j];
    Matrix *subspace = matrix_new(LOADINGS + SUBSPACE_MOST_COMPONENTS, MIN(offered, MOST_COLUMNS));
    for (size_t j = 0, seen = 0, taken = 0; j < shape.width; j++)
        if ((!shape.among || shape.among[j]) && seen++ * subspace->cols >= taken * offered) {
            matrix_row(subspace, COLUMN)[taken] = (double)j;
            matrix_row(subspace, WEIGHT)[taken++] = 1;
        }
    subspace->rows = LOADINGS;
    return subspace;
}

static Matrix *standardise_some(const Matrix *subspace, const GPtrArray *rows)
{
    Matrix *some = matrix_new(MIN(rows->len, MOST_ROWS), subspace->cols);
    for (size_t i = 0; i < some->rows; i++)
        subspace_standardise(subspace, rows->pdata[i * rows->len / some->rows], matrix_row(some, i));
    return some;
}

/* Only a column whose values differ by a good part of their size can be skewed enough to matter. */
static void find_knees(Matrix *subspace, const Matrix *values)
{
    g_autoptr(Matrix) columns = matrix_transpose(values);
    for (size_t j = 0; j < columns->rows; j++) {
        const double *column = matrix_row(columns, j);
        double lowest = INFINITY;
        double highest = 0;
        for (size_t i = 0; i < columns->cols; i++) {
            lowest = column[i] < lowest ? column[i] : lowest;
            highest = column[i] > highest ? column[i] : highest;
        }
        double logs = 0;
        double count = 0;
        for (size_t i = 0; lowest >= 0 && highest > 3 * lowest && i < columns->cols; i++)
            if (column[i] > 0) {
                logs += log(column[i]);
                count++;
            }
        matrix_row(subspace, KNEE)[j] = count > 0 ? KNEE_SHARE * exp(logs / count) : 0;
    }
}

/* Standardises the values too, with 0 for the missing ones. A column that most rows lack gets no weight. */
static void find_centre_and_weights(Matrix *subspace, Matrix *values, bool scaled)
{
    g_autoptr(Matrix) mean = mean_row((const Matrix *const *)&values, 1);
    g_autoptr(Matrix) sums = matrix_new(2, values->cols);
    for (size_t i = 0; i < values->rows; i++)
        for (size_t j = 0; j < values->cols; j++) {
            double *value = matrix_row(values, i) + j;
            matrix_row(sums, 0)[j] += !isnan(*value);
            *value = isnan(*value) ? 0 : *value - mean->data[j];
            matrix_row(sums, 1)[j] += *value * *value;
        }
    double *weight = matrix_row(subspace, WEIGHT);
    for (size_t j = 0; j < values->cols; j++) {
        double present = matrix_row(sums, 0)[j];
        double deviation = sqrt(matrix_row(sums, 1)[j] / present);
        bool usual = 2 * present > (double)values->rows;
        matrix_row(subspace, CENTRE)[j] = usual ? mean->data[j] : 0;
        weight[j] = !usual ? 0 : !scaled ? 1 : deviation > 1e-9 * fabs(mean->data[j]) + 1e-150 ? 1 / deviation : 0;
    }
    for (size_t i = 0; i < values->rows; i++)
        for (size_t j = 0; j < values->cols; j++)
            matrix_row(values, i)[j] *= weight[j];
}

/* By subspace iteration from some of the rows. It need not converge, since limits are set on the same procedure. */
static void find_loadings(Matrix *subspace, const Matrix *values, size_t count)
{
    g_autoptr(Matrix) basis = matrix_new(count, values->cols);
    for (size_t k = 0; k < count; k++)
        add_scaled(matrix_row(basis, k), 1, matrix_row(values, k * values->rows / count), values->cols);
    orthonormalise_rows(basis);
    g_autoptr(Matrix) scores = product_by_transpose(values, basis);
    for (size_t step = 0; step < POWER_STEPS; step++) {
        matrix_free(basis);
        basis = transpose_product(scores, values);
        orthonormalise_rows(basis);
        matrix_free(scores);
        scores = product_by_transpose(values, basis);
    }
    g_autoptr(Matrix) rotation = column_gram(scores);
    g_autoptr(Matrix) squares = symmetric_eigen(rotation, NULL);
    g_autoptr(Matrix) directions = product(rotation, basis);
    for (size_t k = 0; squares && k < count && squares->data[k] > 1e-10 * squares->data[0] + 1e-200; k++)
        add_scaled(matrix_row(subspace, subspace->rows++), sqrt(squares->data[k] / (double)values->rows),
                   matrix_row(directions, k), values->cols);
}

Matrix *subspace_fit(const GPtrArray *rows, SubspaceShape shape)
{
    Matrix *subspace = choose_columns(shape);
    g_autoptr(Matrix) plain = shape.scaled ? standardise_some(subspace, rows) : NULL;
    if (plain)
        find_knees(subspace, plain);
    g_autoptr(Matrix) values = standardise_some(subspace, rows);
    find_centre_and_weights(subspace, values, shape.scaled);
    size_t count = MIN(MIN(shape.components, SUBSPACE_MOST_COMPONENTS), MIN(values->rows, (values->cols + 1) / 2));
    if (count > 0)
        find_loadings(subspace, values, count);
    return subspace;
}

bool subspace_suits(const Matrix *subspace, size_t width)
{
    bool suits = subspace->rows >= LOADINGS && subspace->rows <= LOADINGS + SUBSPACE_MOST_COMPONENTS;
    for (size_t j = 0; suits && j < subspace->cols; j++)
        suits = matrix_row(subspace, COLUMN)[j] >= 0 && matrix_row(subspace, COLUMN)[j] < (double)width;
    return suits;
}

/* Leaves the residual in `rest`. */
static void project(const Matrix *subspace, double *rest, Placement *placement)
{
    for (size_t k = 0; k < placement->components; k++) {
        const double *loading = matrix_row(subspace, LOADINGS + k);
        double score = dot(loading, rest, subspace->cols) / dot(loading, loading, subspace->cols);
        add_scaled(rest, -score, loading, subspace->cols);
        placement->scores[k] += score;
    }
}

Placement subspace_place(const Matrix *subspace, const double *row)
{
    return subspace_place_gap(subspace, row, NULL);
}

Placement subspace_place_gap(const Matrix *subspace, const double *row, const double *origin)
{
    size_t width = subspace->cols;
    g_autoptr(Matrix) work = matrix_new(2, width);
    double *given = matrix_row(work, 0);
    double *rest = matrix_row(work, 1);
    subspace_standardise(subspace, row, given);
    if (origin) {
        subspace_standardise(subspace, origin, rest);
        add_scaled(given, -1, rest, width);
    }
    size_t missing = 0;
    for (size_t j = 0; j < width; j++) {
        missing += isnan(given[j]) != 0;
        rest[j] = isnan(given[j]) ? 0 : given[j];
    }
    Placement placement = {.components = subspace->rows - LOADINGS};
    project(subspace, rest, &placement);
    /* Each step takes the missing values to be what the components so far make of them. */
    for (size_t step = 0; missing > 0 && step < FILLING_STEPS; step++) {
        for (size_t j = 0; j < width; j++)
            rest[j] = isnan(given[j]) ? 0 : rest[j];
        project(subspace, rest, &placement);
    }
    placement.residual = sqrt(dot(rest, rest, width) / (double)MAX(width - missing, 1));
    placement.hotelling =
        sqrt(dot(placement.scores, placement.scores, placement.components) / (double)MAX(placement.components, 1));
    return placement;
}
