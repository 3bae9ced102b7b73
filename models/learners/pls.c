/* PLS regression on a target, or on classes coded -1 and 1, each against the rest. The score is the prediction. */
#include "models/numerics/pls.h"
#include "models/learners/linear.h"
#include "models/numerics/linalg.h"

enum { VIP = LINEAR_OWN_ARRAYS };

static const Param params[] = {
    {"components", PARAM_INTEGER, "Latent variables; fewer where the training rows hold fewer.", "5", .low = 1,
     .high = 100},
    {0},
};

/* A regression for each score, shared by the candidates of a search. */
static GPtrArray *regressions_of(const Stage *stage, const Cohort *training, double *mean_codes)
{
    GPtrArray *known = cohort_recall(training, "pls");
    GPtrArray *regressions = known ? known : g_ptr_array_new_with_free_func((GDestroyNotify)pls_free);
    size_t n = cohort_count_rows(training);
    for (size_t o = 0; o < scores_for(stage->n_classes); o++) {
        g_autofree double *codes = (cohort_regresses(training) ? cohort_row_targets : cohort_row_labels)(training);
        for (size_t i = 0; i < n && !cohort_regresses(training); i++)
            codes[i] = codes[i] == positive_class(stage, o) ? 1 : -1;
        mean_codes[o] = mean_of(codes, n);
        if (known)
            continue;
        Matrix *rows = cohort_stack(training);
        cohort_remember(training, "pls mean", centre_columns(rows), (GDestroyNotify)matrix_free);
        g_ptr_array_add(regressions, pls_new(rows, codes));
    }
    return known ? known : cohort_remember(training, "pls", regressions, (GDestroyNotify)g_ptr_array_unref);
}

static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    g_autofree double *mean_codes = g_new0(double, stage->n_classes);
    const GPtrArray *regressions = regressions_of(stage, training, mean_codes);
    const Matrix *mean = cohort_recall(training, "pls mean");
    stage->state[VIP] = matrix_new(regressions->len, mean->cols);
    for (size_t o = 0; o < regressions->len; o++) {
        size_t components = pls_extend(regressions->pdata[o], json_get_count(stage->params, "components"));
        g_autoptr(Matrix) coefficients = pls_coefficients(regressions->pdata[o], components);
        g_autoptr(Matrix) importance = pls_importance(regressions->pdata[o], components);
        linear_keep(stage, o, coefficients->data, mean_codes[o], mean->data);
        memcpy(matrix_row(stage->state[VIP], o), importance->data, matrix_bytes(importance));
    }
    return true;
}

static json_t *describe(const Stage *stage)
{
    json_t *findings = linear_describe(stage);
    json_object_set_new(findings, "vip", linear_rows(stage->state[VIP]));
    return findings;
}

const Method pls_da_learner = {
    .name = "pls-da",
    .summary = "Partial least squares discriminant analysis, with each feature's VIP.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_LABELS,
    .arrays = {LINEAR_ARRAYS, {.name = "vip", .shape = "oi"}},
    .fit = fit,
    .prepare = learner_prepare,
    .apply = linear_apply,
    .describe = describe,
};

const Method pls_learner = {
    .name = "pls",
    .summary = "Partial least squares regression on a target, with each feature's VIP.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_LABELS,
    .task = TASK_TARGET,
    .arrays = {LINEAR_ARRAYS, {.name = "vip", .shape = "oi"}},
    .fit = fit,
    .prepare = learner_prepare,
    .apply = linear_apply,
    .describe = describe,
};
