/* The features that several selections agree on. Where they share none, it keeps those that most of them chose, which
 * for two selections is their union. */
#include "models/base/limits.h"
#include "models/base/order.h"
#include "models/numerics/linalg.h"
#include "models/steps/registry.h"
#include "models/steps/selection.h"

enum { CHOICES = SELECTION_OWN_ARRAYS };

static const Param params[] = {
    {"selections", PARAM_LIST, "It lists steps that select, such as `rfe` and `select`.", .required = true},
    {0},
};

static Stage *selector(const Stage *stage, size_t index, GError **error)
{
    const json_t *entry = json_array_get(json_object_get(stage->params, "selections"), index);
    g_autoptr(Stage) inner = stage_within(stage, all_steps, "step", entry, error);
    if (inner && (!inner->method->selects || inner->method == stage->method))
        return fail_null(error, ERROR_INVALID,
                         "`selections` takes steps such as rfe, select and variance-filter, not %s",
                         inner->method->name);
    return g_steal_pointer(&inner);
}

static bool check(const Stage *stage, size_t rows, GError **error)
{
    size_t n = json_array_size(json_object_get(stage->params, "selections"));
    for (size_t s = 0; s < n; s++) {
        g_autoptr(Stage) inner = selector(stage, s, error);
        if (!inner || !stage_check(inner, rows, error))
            return false;
    }
    return (n > 0 && n <= LIMIT_STEPS) || fail(error, ERROR_INVALID, "`selections` lists 1 to %zu steps", LIMIT_STEPS);
}

static bool fit(Stage *stage, const Cohort *training, GError **error)
{
    size_t width = stage->in->width;
    Matrix *choices = stage->state[CHOICES] =
        matrix_new(json_array_size(json_object_get(stage->params, "selections")), width);
    double *votes = (stage->state[SELECTION_KEPT] = matrix_new(1, width))->data;
    for (size_t s = 0; s < choices->rows; s++) {
        g_autoptr(Stage) inner = selector(stage, s, error);
        g_autoptr(Stage) fitted = inner ? stage_fit(inner->method, inner->params, training,
                                                    random_stream(stage->random, "selection", s), error)
                                        : NULL;
        if (!fitted)
            return false;
        memcpy(matrix_row(choices, s), fitted->state[SELECTION_KEPT]->data, width * sizeof(double));
        add_scaled(votes, 1, matrix_row(choices, s), width);
    }
    double most = votes[index_of_highest(votes, width)];
    for (size_t j = 0; j < width; j++)
        votes[j] = votes[j] == most;
    return true;
}

static json_t *describe(const Stage *stage)
{
    json_t *selections = json_array();
    const Matrix *choices = stage->state[CHOICES];
    bool agreed = true;
    for (size_t s = 0; s < choices->rows; s++) {
        json_array_append_new(selections, json_array());
        for (size_t j = 0; j < choices->cols; j++) {
            g_autofree char *name = matrix_row(choices, s)[j] != 0 ? layout_column_name(stage->in, j) : NULL;
            agreed &= name || stage->state[SELECTION_KEPT]->data[j] == 0;
            if (name)
                json_array_append_new(json_array_get(selections, s), json_string(name));
        }
    }
    json_t *findings = selection_describe(stage);
    json_object_update_new(findings, json_pack("{so sb}", "selections", selections, "agreed", agreed));
    return findings;
}

const Method intersect_step = {
    .name = "intersect",
    .summary = "Keep the features that all of several selections choose, or failing that, the most of them.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_LABELS,
    .task = TASK_EITHER,
    .selects = true,
    .arrays = {SELECTION_ARRAY, {.name = "choices", .shape = "si"}},
    .check = check,
    .fit = fit,
    .prepare = selection_prepare,
    .apply = selection_apply,
    .trace = trace_by_name,
    .describe = describe,
};
