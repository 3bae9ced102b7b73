/* Linear discriminant analysis. The score is the log posterior odds under one pooled covariance (over n less the
 * classes). The within-class scatter is decomposed through its smaller side, so more features than rows are fine. */
#include "models/learners/linear.h"
#include "models/numerics/linalg.h"

#include <math.h>

static const Param params[] = {
    {"shrinkage", PARAM_NUMBER,
     "How far the covariance moves towards its own diagonal. By default, up to half way as the rows fall below two for "
     "each feature.",
     .low = 0, .high = 1},
    CLASS_WEIGHTS_PARAM,
    {0},
};

/* Applies the inverse of the shrunken correlation matrix to a vector. Without shrinkage that is the pseudo-inverse. */
static double *solve(const Svd *svd, double shrinkage, const double *vector)
{
    size_t width = svd->matrix->cols;
    double outside = shrinkage > 0 ? 1 / shrinkage : 0;
    double *solution = g_new0(double, width);
    add_scaled(solution, outside, vector, width);
    g_autoptr(Matrix) directions = svd_directions(svd, svd->rank);
    for (size_t k = 0; k < svd->rank; k++) {
        double variance = (1 - shrinkage) * svd->squares->data[k] / (double)svd->matrix->rows + shrinkage;
        const double *direction = matrix_row(directions, k);
        add_scaled(solution, dot(direction, vector, width) * (1 / variance - outside), direction, width);
    }
    return solution;
}

static bool fit(Stage *stage, const Cohort *training, GError **error)
{
    g_autoptr(Matrix) priors = learner_log_priors(stage, training, error);
    if (!priors)
        return false;
    Matrix *rows = cohort_stack(training);
    size_t width = rows->cols;
    double degrees = fmax((double)rows->rows - (double)stage->n_classes, 1);
    g_autofree double *labels = cohort_row_labels(training);
    g_autofree double *counts = g_new0(double, stage->n_classes);
    g_autoptr(Matrix) means = centre_within_classes(rows, labels, stage->n_classes, counts);
    g_autoptr(Matrix) middle = NULL;
    g_autoptr(Matrix) sd = standardise_columns(rows, &middle);
    g_autoptr(Svd) svd = svd_of(rows, error);
    double shrinkage = json_get_number(stage->params, "shrinkage");
    shrinkage = isnan(shrinkage) ? CLAMP(1 - degrees / (2 * (double)width), 0, 0.5) : shrinkage;
    /* Each score sets its class against the negative one, or against the mean of all. */
    g_autoptr(Matrix) base =
        stage->n_classes > 2 ? mean_row(&(const Matrix *){means}, 1) : matrix_from(means->data, 1, width);
    g_autofree double *offsets = g_new(double, stage->n_classes);
    learner_emit(stage, priors->data, offsets);
    g_autofree double *gap = g_new(double, width);
    for (size_t o = 0; svd && o < scores_for(stage->n_classes); o++) {
        const double *mean = matrix_row(means, (size_t)positive_class(stage, o));
        for (size_t j = 0; j < width; j++) {
            middle->data[j] = (mean[j] + base->data[j]) / 2;
            gap[j] = (mean[j] - base->data[j]) / sd->data[j] * degrees / (double)rows->rows;
        }
        g_autofree double *weights = solve(svd, shrinkage, gap);
        for (size_t j = 0; j < width; j++)
            weights[j] /= sd->data[j];
        linear_keep(stage, o, weights, offsets[o], middle->data);
    }
    return svd != NULL;
}

const Method lda_learner = {
    .name = "lda",
    .summary = "Linear discriminant analysis.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_LABELS,
    .arrays = {LINEAR_ARRAYS},
    .fit = fit,
    .prepare = learner_prepare,
    .apply = linear_apply,
    .describe = linear_describe,
};
