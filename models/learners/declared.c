/* A linear predictor whose coefficients are given, as from a paper. Its score is their sum, taken as log-odds. */
#include "models/base/names.h"
#include "models/learners/linear.h"

static const Param params[] = {
    {"coefficients", PARAM_OBJECT, "It maps each feature to its coefficient.", .required = true},
    {"intercept", PARAM_NUMBER, "The constant.", "0.0", .low = -1e30, .high = 1e30},
    {0},
};

static size_t *find_columns(const Stage *stage, GError **error)
{
    json_t *coefficients = json_object_get(stage->params, "coefficients");
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (coefficients, name, value)
        if (!json_is_number(value))
            return fail_null(error, ERROR_INVALID, "the coefficient of %.100s is not a number", name);
    if (stage->n_classes != 2)
        return fail_null(error, ERROR_INVALID, "it is for two classes");
    g_autoptr(json_t) names = json_keys(coefficients);
    return layout_require(stage->in, names, "coefficients", error);
}

static bool check(const Stage *stage, size_t rows UNUSED, GError **error)
{
    g_autofree size_t *columns = find_columns(stage, error);
    return columns != NULL;
}

static bool fit(Stage *stage, const Cohort *training UNUSED, GError **error)
{
    g_autofree size_t *columns = find_columns(stage, error);
    stage->state[LINEAR_WEIGHTS] = matrix_new(1, stage->in->width);
    stage->state[LINEAR_INTERCEPT] = matrix_filled(1, 1, json_get_number(stage->params, "intercept"));
    json_t *coefficients = json_object_get(stage->params, "coefficients");
    const size_t *column = columns;
    for (void *at = json_object_iter(coefficients); columns && at; at = json_object_iter_next(coefficients, at))
        stage->state[LINEAR_WEIGHTS]->data[*column++] = json_number_value(json_object_iter_value(at));
    return columns != NULL;
}

const Method declared_learner = {
    .name = "declared",
    .summary = "A linear predictor with given coefficients. Its recipe needs no dataset.",
    .params = params,
    .accepts = LAYOUT_FEATURES,
    .learns = LEARNS_FROM_VALUES,
    .arrays = {LINEAR_ARRAYS},
    .check = check,
    .fit = fit,
    .prepare = learner_prepare,
    .apply = linear_apply,
    .describe = linear_describe,
};
