/* A missing value becomes the mean of the nearest training rows that have it (Troyanskaya et al. 2001). Distances are
 * between z-scores, over the features that both rows have. O(n p) for each row that lacks anything. */
#include "models/base/method.h"
#include "models/base/order.h"
#include "models/base/parallel.h"

#include <math.h>

enum { MEAN, SPREAD, ROWS };

/* A state holds finite numbers only, and no z-score is this large. */
static const double ABSENT = 1e300;

static const Param params[] = {
    {"neighbours", PARAM_INTEGER, "How many rows are averaged.", "10", .low = 1, .high = 1000},
    {0},
};

static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    const double *mean = (stage->state[MEAN] = cohort_mean(training))->data;
    Matrix *rows = stage->state[ROWS] = cohort_stack(training);
    double *spread = (stage->state[SPREAD] = matrix_new(1, rows->cols))->data;
    g_autofree double *counts = g_new0(double, rows->cols);
    for (double *row = rows->data; row < matrix_row(rows, rows->rows); row += rows->cols)
        for (size_t j = 0; j < rows->cols; j++) {
            spread[j] += isnan(row[j]) ? 0 : (row[j] - mean[j]) * (row[j] - mean[j]);
            counts[j] += !isnan(row[j]);
        }
    for (size_t j = 0; j < rows->cols; j++)
        spread[j] = spread[j] > 1e-24 * counts[j] * mean[j] * mean[j] ? sqrt(spread[j] / counts[j]) : 1;
    for (double *row = rows->data; row < matrix_row(rows, rows->rows); row += rows->cols)
        for (size_t j = 0; j < rows->cols; j++)
            row[j] = isnan(row[j]) ? ABSENT : (row[j] - mean[j]) / spread[j];
    return true;
}

/* `present` is 1 where the point has a value. */
VECTORISED static double mean_square_distance(const double *row, const double *point, const double *present, size_t n)
{
    double sum = 0;
    double shared = 0;
#pragma omp simd reduction(+ : sum, shared)
    for (size_t j = 0; j < n; j++) {
        double both = present[j] * (0.5 + copysign(0.5, ABSENT / 2 - row[j]));
        double gap = both * row[j] - both * point[j];
        sum += gap * gap;
        shared += both;
    }
    return shared > 0 ? sum / shared : INFINITY;
}

static void apply(const Stage *stage, Row *row)
{
    const Matrix *rows = stage->state[ROWS];
    const double *mean = stage->state[MEAN]->data;
    const double *spread = stage->state[SPREAD]->data;
    size_t missing = 0;
    for (size_t j = 0; j < rows->cols; j++)
        missing += isnan(row->out[j] = row->in[j]) != 0;
    if (missing == 0)
        return;
    g_autoptr(Matrix) point = matrix_new(2, rows->cols);
    for (size_t j = 0; j < rows->cols; j++) {
        matrix_row(point, 0)[j] = isnan(row->in[j]) ? 0 : (row->in[j] - mean[j]) / spread[j];
        matrix_row(point, 1)[j] = !isnan(row->in[j]);
    }
    g_autofree double *distances = g_new(double, rows->rows);
    for (size_t i = 0; i < rows->rows; i++)
        distances[i] =
            mean_square_distance(matrix_row(rows, i), matrix_row(point, 0), matrix_row(point, 1), rows->cols);
    g_autofree size_t *nearest = order_ascending(distances, rows->rows);
    double wanted = json_get_number(stage->params, "neighbours");
    for (size_t j = 0; j < rows->cols; j++) {
        double sum = 0;
        double donors = 0;
        for (size_t k = 0; isnan(row->in[j]) && k < rows->rows && donors < wanted && isfinite(distances[nearest[k]]);
             k++) {
            double z = matrix_row(rows, nearest[k])[j];
            sum += z == ABSENT ? 0 : z;
            donors += z != ABSENT;
        }
        row->out[j] = isnan(row->in[j]) ? mean[j] + spread[j] * sum / fmax(donors, 1) : row->in[j];
    }
}

const Method impute_neighbours_step = {
    .name = "impute-neighbours",
    .summary = "Fill each missing value with the mean of the nearest training rows that have it.",
    .params = params,
    .accepts = LAYOUT_FEATURES,
    .learns = LEARNS_FROM_VALUES,
    .keeps_layout = true,
    .takes_missing = true,
    .arrays = {{.name = "mean", .shape = "1i"},
               {.name = "spread", .shape = "1i"},
               {.name = "rows", .shape = "ni", .holds_training_rows = true}},
    .fit = fit,
    .apply = apply,
    .trace = trace_by_name,
};
