/* Quadratic discriminant analysis. With Q = (x - m)' inverse(S) (x - m) + ln|S| - 2 ln(prior) for each class, the score
 * is half the negative class's Q less the positive one's: the log posterior odds. Features are standardised first, and
 * covariances are regularised after Friedman (1989). O(n p^2 + p^3). */
#include "models/learners/learner.h"
#include "models/numerics/cholesky.h"
#include "models/numerics/linalg.h"

#include <math.h>

enum { CENTRE, SPREAD, MEANS, WHITENERS, CONSTANTS };

enum { MOST_FEATURES = 500 };

/* A class with this many rows for each feature needs no help from the others. */
static const double AMPLE_ROWS = 3;

static const Param params[] = {
    {"pooling", PARAM_NUMBER,
     "How far each class's covariance moves towards the pooled one. By default, as far as the class is small.",
     .low = 0, .high = 1},
    {"ridge", PARAM_NUMBER, "How far it then moves towards the identity.", "0.001", .low = 0, .high = 1},
    CLASS_WEIGHTS_PARAM,
    {0},
};

static Matrix *class_scatter(const Matrix *centred, const double *labels, size_t label)
{
    g_autoptr(Matrix) own = matrix_new(centred->rows, centred->cols);
    own->rows = 0;
    for (size_t i = 0; i < centred->rows; i++)
        if ((size_t)labels[i] == label)
            memcpy(matrix_row(own, own->rows++), matrix_row(centred, i), own->cols * sizeof(double));
    return column_gram(own);
}

/* Regularises a class's scatter in place, and keeps what turns a distance from its mean into standard normals. */
static void keep_class(Stage *stage, size_t label, Matrix *scatter, const Matrix *pooled, double count)
{
    size_t p = scatter->rows;
    double pooling = json_get_number(stage->params, "pooling");
    pooling = isnan(pooling) ? fmax(0, 1 - (count - 1) / (AMPLE_ROWS * (double)p)) : pooling;
    double ridge = json_get_number(stage->params, "ridge");
    for (size_t i = 0; i < p * p; i++)
        scatter->data[i] =
            (1 - ridge) * ((1 - pooling) * scatter->data[i] / fmax(count - 1, 1) + pooling * pooled->data[i]) +
            (i % (p + 1) == 0 ? ridge : 0);
    g_autoptr(Matrix) factor = cholesky_factor_ridged(scatter);
    g_autoptr(Matrix) upper = matrix_new(p, p);
    cholesky_invert(factor->data, p, upper->data);
    g_autoptr(Matrix) lower = matrix_transpose(upper);
    memcpy(matrix_row(stage->state[WHITENERS], label), lower->data, matrix_bytes(lower));
    stage->state[CONSTANTS]->data[label] =
        cholesky_log_determinant(factor->data, p) - 2 * stage->state[CONSTANTS]->data[label];
}

static bool fit(Stage *stage, const Cohort *training, GError **error)
{
    size_t p = stage->in->width;
    if (p > MOST_FEATURES)
        return fail(error, ERROR_INVALID, "it takes at most %d features, not %zu; put `pca` before it", MOST_FEATURES,
                    p);
    g_autoptr(Matrix) rows = cohort_stack(training);
    g_autofree double *labels = cohort_row_labels(training);
    g_autofree double *counts = g_new0(double, stage->n_classes);
    if (!(stage->state[CONSTANTS] = learner_log_priors(stage, training, error)))
        return false;
    stage->state[SPREAD] = standardise_columns(rows, &stage->state[CENTRE]);
    stage->state[MEANS] = centre_within_classes(rows, labels, stage->n_classes, counts);
    stage->state[WHITENERS] = matrix_new(stage->n_classes, p * p);
    g_autoptr(Matrix) pooled = column_gram(rows);
    for (size_t i = 0; i < p * p; i++)
        pooled->data[i] /= fmax((double)rows->rows - (double)stage->n_classes, 1);
    for (size_t label = 0; label < stage->n_classes; label++) {
        g_autoptr(Matrix) scatter = class_scatter(rows, labels, label);
        keep_class(stage, label, scatter, pooled, counts[label]);
    }
    return true;
}

static bool prepare(Stage *stage, GError **error)
{
    return stage->state[WHITENERS]->cols == stage->in->width * stage->in->width
               ? learner_prepare(stage, error)
               : fail(error, ERROR_INVALID, "its covariances have the wrong shape");
}

static void apply(const Stage *stage, Row *row)
{
    size_t p = stage->in->width;
    g_autofree double *gap = g_new(double, p);
    g_autofree double *likelihoods = g_new(double, stage->n_classes);
    for (size_t label = 0; label < stage->n_classes; label++) {
        for (size_t j = 0; j < p; j++)
            gap[j] = (row->in[j] - stage->state[CENTRE]->data[j]) / stage->state[SPREAD]->data[j] -
                     matrix_row(stage->state[MEANS], label)[j];
        double q = stage->state[CONSTANTS]->data[label];
        for (size_t j = 0; j < p; j++)
            q += pow(dot(matrix_row(stage->state[WHITENERS], label) + j * p, gap, j + 1), 2);
        likelihoods[label] = -q / 2;
    }
    learner_emit(stage, likelihoods, row->out);
}

const Method qda_learner = {
    .name = "qda",
    .summary = "Quadratic discriminant analysis, regularised where a class is small.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_LABELS,
    .arrays = {{.name = "centre", .shape = "1i"},
               {.name = "spread", .shape = "1i"},
               {.name = "means", .shape = "ki"},
               {.name = "whiteners", .shape = "kw"},
               {.name = "constants", .shape = "1k"}},
    .fit = fit,
    .prepare = prepare,
    .apply = apply,
};
