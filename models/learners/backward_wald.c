/* Logistic regression with backward elimination: the term with the weakest Wald test goes, until all pass or one is
 * left. The score is the linear predictor. O(n p^3). */
#include "models/learners/linear.h"
#include "models/numerics/linalg.h"
#include "models/numerics/logistic.h"
#include "models/stats/distributions.h"

#include <math.h>

enum { ERRORS = LINEAR_OWN_ARRAYS, INTERCEPT_ERROR, FIRTH };

enum { MOST_FEATURES = 200 };

/* In standard errors. A rough fit shows which term is weakest, unless the race is within CLOSE of a tie. */
static const double ROUGH = 0.02;
static const double CLOSE = 0.03;
static const double EXACT = 1e-7;

static const Param params[] = {
    {"remove_above", PARAM_NUMBER, "A term goes while its Wald p is above this; 1 keeps them all.", "0.1", .low = 0,
     .high = 1},
    {0},
};

typedef struct {
    size_t term;
    double z, next_z;
} Weakest;

static Weakest find_weakest(const Logit *logit)
{
    Weakest weakest = {0, INFINITY, INFINITY};
    for (size_t j = 1; j < logit->p; j++) {
        double z = fabs(logit->beta[j]) / sqrt(logit_covariance(logit, j, j));
        if (z < weakest.z)
            weakest = (Weakest){j, z, weakest.z};
        else
            weakest.next_z = fmin(weakest.next_z, z);
    }
    return weakest;
}

static bool eliminate(Logit *logit, double remove_above)
{
    while (logit_fit(logit, ROUGH)) {
        Weakest weakest = find_weakest(logit);
        if (logit->p <= 2 || normal_two_sided(weakest.z + CLOSE) <= remove_above ||
            weakest.next_z - weakest.z < CLOSE * weakest.next_z) {
            if (!logit_fit(logit, EXACT))
                return false;
            weakest = find_weakest(logit);
            if (logit->p <= 2 || normal_two_sided(weakest.z) <= remove_above)
                return true;
        }
        logit_remove(logit, weakest.term);
    }
    return false;
}

/* Undoes the standardisation, for the coefficients and for their errors. */
static void keep_model(Stage *stage, const Logit *logit, const Matrix *mean, const Matrix *sd)
{
    g_autofree double *weights = g_new0(double, mean->cols);
    g_autofree double *share = g_new0(double, logit->p); /* of each term in the intercept */
    Matrix *errors = stage->state[ERRORS] = matrix_new(1, mean->cols);
    share[0] = 1;
    for (size_t j = 1; j < logit->p; j++) {
        size_t column = logit->feature[j];
        weights[column] = logit->beta[j] / sd->data[column];
        errors->data[column] = sqrt(logit_covariance(logit, j, j)) / sd->data[column];
        share[j] = -mean->data[column] / sd->data[column];
    }
    double variance = 0;
    for (size_t a = 0; a < logit->p; a++)
        for (size_t b = 0; b < logit->p; b++)
            variance += share[a] * share[b] * logit_covariance(logit, a, b);
    linear_keep(stage, 0, weights, logit->beta[0], mean->data);
    stage->state[INTERCEPT_ERROR] = matrix_from(&(double){sqrt(variance)}, 1, 1);
    stage->state[FIRTH] = matrix_from(&(double){logit->firth}, 1, 1);
}

static bool check(const Stage *stage, size_t rows UNUSED, GError **error)
{
    if (stage->n_classes > 2)
        return fail(error, ERROR_INVALID, "it is for two classes; `logistic` takes more");
    return stage->in->width <= MOST_FEATURES ||
           fail(error, ERROR_INVALID, "it takes at most %d features, not %zu; put `indicators` or `pca` before it",
                MOST_FEATURES, stage->in->width);
}

static bool fit(Stage *stage, const Cohort *training, GError **error)
{
    g_autoptr(Matrix) rows = cohort_stack(training);
    g_autoptr(Matrix) mean = NULL;
    g_autoptr(Matrix) sd = standardise_columns(rows, &mean);
    g_autofree double *labels = cohort_row_labels(training);
    g_autoptr(Logit) logit = logit_new(rows, labels);
    if (!eliminate(logit, json_get_number(stage->params, "remove_above")))
        return fail(error, ERROR_INVALID, "its features are too nearly combinations of each other to be fitted");
    keep_model(stage, logit, mean, sd);
    return true;
}

static json_t *describe_term(const char *name, double coefficient, double error)
{
    double z = coefficient / error;
    return json_pack("{so so so so so}", "term", json_text(name), "coefficient", json_figure(coefficient),
                     "standard_error", json_figure(error), "wald", json_figure(z * z), "p",
                     json_figure(normal_two_sided(z)));
}

static json_t *describe(const Stage *stage)
{
    double intercept = stage->state[LINEAR_INTERCEPT]->data[0];
    json_t *terms = json_array();
    json_t *removed = json_array();
    g_autoptr(GString) predictor = g_string_new(NULL);
    g_string_printf(predictor, "%.10g", intercept);
    for (size_t j = 0; j < stage->in->width; j++) {
        g_autofree char *name = layout_column_name(stage->in, j);
        double weight = stage->state[LINEAR_WEIGHTS]->data[j];
        if (stage->state[ERRORS]->data[j] == 0) {
            json_array_append_new(removed, json_text(name));
            continue;
        }
        json_array_append_new(terms, describe_term(name, weight, stage->state[ERRORS]->data[j]));
        g_string_append_printf(predictor, " %c %.10g * [%s]", weight < 0 ? '-' : '+', fabs(weight), name);
    }
    json_array_append_new(terms, describe_term("constant", intercept, stage->state[INTERCEPT_ERROR]->data[0]));
    return json_pack("{so so so sb}", "coefficients", terms, "removed", removed, "linear_predictor",
                     json_text(predictor->str), "firth", stage->state[FIRTH]->data[0] != 0);
}

const Method backward_wald_learner = {
    .name = "backward-wald",
    .summary = "Logistic regression with backward Wald elimination, and Firth's correction where the classes separate.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_LABELS,
    .arrays = {LINEAR_ARRAYS,
               {.name = "errors", .shape = "1i"},
               {.name = "intercept_error", .shape = "11"},
               {.name = "firth", .shape = "11"}},
    .check = check,
    .fit = fit,
    .prepare = learner_prepare,
    .apply = linear_apply,
    .describe = describe,
};
