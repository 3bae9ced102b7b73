/* Recursive feature elimination (Guyon et al. 2002): fit a linear learner, drop the feature with the smallest squared
 * weight, and repeat. Ridge learners go on from their last fit; any other is fitted anew in each round. */
#include "models/base/order.h"
#include "models/learners/linear.h"
#include "models/learners/penalised.h"
#include "models/learners/registry.h"
#include "models/numerics/linalg.h"
#include "models/numerics/neighbours.h"
#include "models/steps/selection.h"

static const double TOLERANCE = 1e-7;
static const double ROUGH_TOLERANCE = 1e-3;

static const Param params[] = {
    {"learner", PARAM_OBJECT, "A linear learner, as in a recipe.", .fallback = "{\"learner\": \"linear-svm\"}"},
    {"keep", PARAM_INTEGER, "How many features are left.", "14", .low = 1, .high = 1e6},
    {"singly_from", PARAM_INTEGER, "From this many features down, one goes in each round.", "150", .low = 1,
     .high = 1e6},
    {"share", PARAM_NUMBER, "Above that, this share of them goes in each round.", "0.2", .low = 0.001, .high = 0.9},
    {0},
};

typedef struct {
    const Stage *stage, *learner;
    const Cohort *training;
    size_t n;
    size_t *features;   /* those that are left */
    GPtrArray *margins; /* one for each score, or none */
    double *importance;
} Elimination;

static Stage *learner_of(const Stage *stage, GError **error)
{
    Stage *learner = stage_within(stage, all_learners, "learner", json_object_get(stage->params, "learner"), error);
    if (!learner || learner->method->apply == linear_apply)
        return learner;
    error_set(error, ERROR_INVALID, "%s is not linear; use one such as linear-svm, logistic, lda or pls-da",
              learner->method->name);
    stage_free(learner);
    return NULL;
}

static bool check(const Stage *stage, size_t rows UNUSED, GError **error)
{
    g_autoptr(Stage) learner = learner_of(stage, error);
    return learner != NULL;
}

static bool weigh_anew(const Elimination *work, GError **error)
{
    g_autoptr(Cohort) narrowed = cohort_pick_columns(work->training, work->features, work->n);
    g_autoptr(Stage) fitted =
        stage_fit(work->learner->method, work->learner->params, narrowed, work->stage->random, error);
    const Matrix *weights = fitted ? fitted->state[LINEAR_WEIGHTS] : NULL;
    for (size_t cell = 0; weights && cell < weights->rows * work->n; cell++)
        work->importance[cell % work->n] += weights->data[cell] * weights->data[cell];
    return weights != NULL;
}

static bool eliminate(Elimination *work, GError **error)
{
    size_t keep = json_get_count(work->stage->params, "keep");
    size_t singly = MAX(json_get_count(work->stage->params, "singly_from"), keep);
    double share = json_get_number(work->stage->params, "share");
    while (work->n > keep) {
        size_t going = work->n > singly ? CLAMP((size_t)(share * (double)work->n), 1, work->n - singly) : 1;
        memset(work->importance, 0, work->n * sizeof(double));
        if (work->margins->len == 0 && !weigh_anew(work, error))
            return false;
        for (size_t o = 0; o < work->margins->len; o++) {
            const double *beta = margin_fit(work->margins->pdata[o], going > 1 ? ROUGH_TOLERANCE : TOLERANCE) + 1;
            for (size_t j = 0; j < work->n; j++)
                work->importance[j] += beta[j] * beta[j];
        }
        size_t weakest = 0;
        lowest_of(work->importance, work->n, 1, &weakest);
        g_autofree size_t *order = going > 1 ? order_ascending(work->importance, work->n) : NULL;
        for (size_t k = 0; k < going; k++)
            work->importance[order ? order[k] : weakest] = -1;
        for (size_t j = work->n; j-- > 0;) {
            for (size_t o = 0; work->importance[j] < 0 && o < work->margins->len; o++)
                margin_remove(work->margins->pdata[o], j);
            if (work->importance[j] < 0)
                work->features[j] = work->features[--work->n];
        }
    }
    return true;
}

static const Matrix *centred_columns(const Cohort *training)
{
    const Matrix *known = cohort_recall(training, "centred columns");
    if (known)
        return known;
    g_autoptr(Matrix) rows = cohort_stack(training);
    matrix_free(centre_columns(rows));
    return cohort_remember(training, "centred columns", matrix_transpose(rows), (GDestroyNotify)matrix_free);
}

static bool fit(Stage *stage, const Cohort *training, GError **error)
{
    size_t width = stage->in->width;
    g_autoptr(Stage) learner = learner_of(stage, error);
    g_autofree double *weights = learner ? learner_row_weights(learner, training, error) : NULL;
    if (!weights)
        return false;
    g_autoptr(Matrix) outcomes = learner_outcomes(stage, training);
    g_autoptr(GPtrArray) margins = g_ptr_array_new_with_free_func((GDestroyNotify)margin_free);
    MarginProblem problem = {.weights = weights};
    for (size_t o = 0; o < outcomes->rows && penalised_by_ridge(learner, &problem); o++) {
        problem.columns = centred_columns(training);
        problem.outcome = matrix_row(outcomes, o);
        g_ptr_array_add(margins, margin_new(problem, width));
        margin_start(margins->pdata[o], NULL, width);
    }
    g_autofree size_t *features = g_new(size_t, width);
    g_autofree double *importance = g_new0(double, width);
    for (size_t j = 0; j < width; j++)
        features[j] = j;
    Elimination work = {stage, learner, training, width, features, margins, importance};
    if (!eliminate(&work, error))
        return false;
    stage->state[SELECTION_KEPT] = matrix_new(1, width);
    for (size_t j = 0; j < work.n; j++)
        stage->state[SELECTION_KEPT]->data[features[j]] = 1;
    return true;
}

const Method rfe_step = {
    .name = "rfe",
    .summary = "Recursive feature elimination over a linear learner. Scale the features first.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_LABELS,
    .task = TASK_EITHER,
    .selects = true,
    .arrays = {SELECTION_ARRAY},
    .check = check,
    .fit = fit,
    .prepare = selection_prepare,
    .apply = selection_apply,
    .trace = trace_by_name,
    .describe = selection_describe,
};
