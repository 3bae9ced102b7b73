/* Penalised logistic regression, each class against the rest. The score is the linear predictor. */
#include "models/learners/linear.h"
#include "models/numerics/elastic_net.h"
#include "models/numerics/linalg.h"

static const Param params[] = {
    {"penalty", PARAM_TEXT, "On the coefficients; the intercept is free.", "\"l2\"", .choices = "l1 l2 elastic-net"},
    {"C", PARAM_NUMBER, "The inverse of the penalty's strength.", "1.0", .low = 1e-6, .high = 1e6},
    {"l1_ratio", PARAM_NUMBER, "For the elastic net: the share of the penalty that is L1.", "0.5", .low = 0, .high = 1},
    CLASS_WEIGHTS_PARAM,
    {0},
};

/* A ridge's solution lies in the span of the rows, so with more features than rows it is sought there. Takes the rows,
 * and leaves `directions` NULL where the features serve as they are. */
static Matrix *working_columns(Matrix *centred, bool ridge_only, Matrix **directions, GError **error)
{
    if (!ridge_only || centred->cols <= centred->rows) {
        g_autoptr(Matrix) rows = centred;
        return matrix_transpose(rows);
    }
    g_autoptr(Svd) svd = svd_of(centred, error);
    if (svd && svd->rank == 0)
        return fail_null(error, ERROR_INVALID, "the training rows are all the same");
    *directions = svd ? svd_directions(svd, svd->rank) : NULL;
    return svd ? product_by_transpose(*directions, centred) : NULL;
}

static bool fit(Stage *stage, const Cohort *training, GError **error)
{
    g_autofree double *weights = learner_row_weights(stage, training, error);
    if (!weights)
        return false;
    const char *penalty = json_get_text(stage->params, "penalty");
    double share =
        g_str_equal(penalty, "elastic-net") ? json_get_number(stage->params, "l1_ratio") : g_str_equal(penalty, "l1");
    double strength = 1 / json_get_number(stage->params, "C");
    Matrix *rows = cohort_stack(training);
    g_autoptr(Matrix) mean = centre_columns(rows);
    g_autoptr(Matrix) directions = NULL;
    g_autoptr(Matrix) columns = working_columns(rows, share == 0, &directions, error);
    for (size_t o = 0; columns && o < scores_for(stage->n_classes); o++) {
        g_autofree double *outcome = cohort_row_labels(training);
        for (size_t i = 0; i < columns->cols; i++)
            outcome[i] = outcome[i] == positive_class(stage, o);
        g_autoptr(Matrix) beta =
            elastic_net_fit((PenalisedProblem){columns, outcome, weights, share * strength, (1 - share) * strength});
        double intercept = beta->data[--beta->cols];
        g_autoptr(Matrix) expanded = directions ? product(beta, directions) : NULL;
        linear_keep(stage, o, (expanded ? expanded : beta)->data, intercept, mean->data);
    }
    return columns != NULL;
}

const Method logistic_learner = {
    .name = "logistic",
    .summary = "Logistic regression with an L1, L2 or elastic-net penalty. Scale the features first.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_LABELS,
    .arrays = {LINEAR_ARRAYS},
    .fit = fit,
    .prepare = learner_prepare,
    .apply = linear_apply,
    .describe = linear_describe,
};
