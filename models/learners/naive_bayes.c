/* Gaussian naive Bayes. The score is the log posterior odds. */
#include "models/learners/learner.h"
#include "models/numerics/linalg.h"

#include <math.h>

enum { MEANS, VARIANCES, CONSTANTS };

static const Param params[] = {
    {"smoothing", PARAM_NUMBER, "This share of the largest feature's variance is added to every variance.", "1e-9",
     .low = 1e-15, .high = 1},
    CLASS_WEIGHTS_PARAM,
    {0},
};

static double largest_variance(const Cohort *training)
{
    g_autoptr(Matrix) columns = cohort_columns(training, (Span){0, training->layout->width});
    double largest = 0;
    for (size_t j = 0; j < columns->rows; j++)
        largest = fmax(largest, scatter_of(matrix_row(columns, j), columns->cols) / (double)columns->cols);
    return largest > 0 ? largest : 1;
}

static bool fit(Stage *stage, const Cohort *training, GError **error)
{
    Matrix *constants = stage->state[CONSTANTS] = learner_log_priors(stage, training, error);
    if (!constants)
        return false;
    double smoothing = json_get_number(stage->params, "smoothing") * largest_variance(training);
    g_autoptr(Matrix) rows = cohort_stack(training);
    g_autofree double *labels = cohort_row_labels(training);
    g_autofree double *counts = g_new0(double, stage->n_classes);
    stage->state[MEANS] = centre_within_classes(rows, labels, stage->n_classes, counts);
    Matrix *variances = stage->state[VARIANCES] = matrix_filled(stage->n_classes, rows->cols, smoothing);
    for (size_t i = 0; i < rows->rows; i++)
        for (size_t j = 0; j < rows->cols; j++)
            matrix_row(variances, (size_t)labels[i])[j] += pow(matrix_row(rows, i)[j], 2) / counts[(size_t)labels[i]];
    for (size_t cell = 0; cell < variances->rows * variances->cols; cell++)
        constants->data[cell / variances->cols] -= log(variances->data[cell]) / 2;
    return true;
}

static void apply(const Stage *stage, Row *row)
{
    g_autoptr(Matrix) likelihoods = matrix_copy(stage->state[CONSTANTS]);
    for (size_t c = 0; c < stage->n_classes; c++)
        for (size_t j = 0; j < stage->in->width; j++)
            likelihoods->data[c] -= pow(row->in[j] - matrix_row(stage->state[MEANS], c)[j], 2) /
                                    (2 * matrix_row(stage->state[VARIANCES], c)[j]);
    learner_emit(stage, likelihoods->data, row->out);
}

const Method naive_bayes_learner = {
    .name = "naive-bayes",
    .summary = "Gaussian naive Bayes.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_LABELS,
    .arrays = {{.name = "means", .shape = "ki"},
               {.name = "variances", .shape = "ki"},
               {.name = "constants", .shape = "1k"}},
    .fit = fit,
    .prepare = learner_prepare,
    .apply = apply,
};
