/* Penalised logistic regression and the linear SVM, each class against the rest. The score is the linear predictor. */
#include "models/learners/penalised.h"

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

static const Param svm_params[] = {
    {"C", PARAM_NUMBER, "The cost of a squared margin error.", "1.0", .low = 1e-6, .high = 1e6},
    CLASS_WEIGHTS_PARAM,
    {0},
};

static double lasso_share(const Stage *stage)
{
    const char *penalty = json_get_text(stage->params, "penalty");
    return g_strcmp0(penalty, "elastic-net") == 0 ? json_get_number(stage->params, "l1_ratio")
                                                  : g_strcmp0(penalty, "l1") == 0;
}

bool penalised_by_ridge(const Stage *stage, MarginProblem *problem)
{
    if (stage->method->params != params && stage->method->params != svm_params)
        return false;
    problem->loss = stage->method->params == params ? LOSS_LOGISTIC : LOSS_SQUARED_HINGE;
    problem->ridge = (1 - lasso_share(stage)) / json_get_number(stage->params, "C");
    return lasso_share(stage) == 0;
}

/* One row: the coefficients, and then the intercept. */
static Matrix *solve(const Stage *stage, MarginProblem problem)
{
    size_t p = problem.columns->rows;
    if (!penalised_by_ridge(stage, &problem))
        return elastic_net_fit((PenalisedProblem){problem.columns, problem.outcome, problem.weights,
                                                  lasso_share(stage) / json_get_number(stage->params, "C"),
                                                  problem.ridge});
    g_autoptr(Margin) margin = margin_new(problem, p);
    margin_start(margin, NULL, p);
    const double *fitted = margin_fit(margin, 1e-14);
    Matrix *beta = matrix_filled(1, p + 1, fitted[0]);
    memcpy(beta->data, fitted + 1, p * sizeof *fitted);
    return beta;
}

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
    g_autoptr(Matrix) outcomes = learner_outcomes(stage, training);
    Matrix *rows = cohort_stack(training);
    g_autoptr(Matrix) mean = centre_columns(rows);
    g_autoptr(Matrix) directions = NULL;
    g_autoptr(Matrix) columns = working_columns(rows, lasso_share(stage) == 0, &directions, error);
    for (size_t o = 0; columns && o < scores_for(stage->n_classes); o++) {
        g_autoptr(Matrix) beta =
            solve(stage, (MarginProblem){.columns = columns, .outcome = matrix_row(outcomes, o), .weights = weights});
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

const Method linear_svm_learner = {
    .name = "linear-svm",
    .summary = "A linear support vector machine with the squared hinge loss. Scale the features first.",
    .params = svm_params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_LABELS,
    .arrays = {LINEAR_ARRAYS},
    .fit = fit,
    .prepare = learner_prepare,
    .apply = linear_apply,
    .describe = linear_describe,
};
