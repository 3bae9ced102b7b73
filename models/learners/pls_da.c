/* PLS regression on classes coded -1 and 1. The score is the predicted code. */
#include "models/learners/linear.h"
#include "models/numerics/linalg.h"
#include "models/numerics/pls.h"

enum { VIP = LINEAR_OWN_ARRAYS };

static const Param params[] = {
    {"components", PARAM_INTEGER, "Latent variables; fewer where the training rows hold fewer.", "5", .low = 1,
     .high = 100},
    {0},
};

static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    size_t n = cohort_count_rows(training);
    g_autofree double *codes = cohort_row_labels(training);
    for (size_t i = 0; i < n; i++)
        codes[i] = 2 * codes[i] - 1;
    Pls *pls = cohort_recall(training, "pls");
    if (!pls) {
        Matrix *rows = cohort_stack(training);
        cohort_remember(training, "pls mean", centre_columns(rows), (GDestroyNotify)matrix_free);
        pls = cohort_remember(training, "pls", pls_new(rows, codes), (GDestroyNotify)pls_free);
    }
    size_t components = pls_extend(pls, json_get_count(stage->params, "components"));
    g_autoptr(Matrix) coefficients = pls_coefficients(pls, components);
    linear_keep(stage, coefficients->data, mean_of(codes, n), cohort_recall(training, "pls mean"), NULL);
    stage->state[VIP] = pls_importance(pls, components);
    return true;
}

static json_t *describe(const Stage *stage)
{
    json_t *findings = linear_describe(stage);
    json_object_set_new(findings, "vip", json_figures(stage->state[VIP]->data, stage->in->width));
    return findings;
}

const Method pls_da_learner = {
    .name = "pls-da",
    .summary = "Partial least squares discriminant analysis, with each feature's VIP.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_LABELS,
    .arrays = {LINEAR_ARRAYS, {.name = "vip", .shape = "1i"}},
    .fit = fit,
    .prepare = learner_prepare,
    .apply = linear_apply,
    .describe = describe,
};
