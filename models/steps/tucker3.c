#include "models/numerics/tucker.h"
#include "models/steps/factors.h"

enum { CORE = FACTOR_OWN_ARRAYS };

static const Param params[] = {FACTOR_PARAMS, {0}};

static bool fit(Stage *stage, const Cohort *training, GError **error)
{
    g_autoptr(Cube) cube = factors_cube(training, error);
    g_autoptr(Tucker) model = cube ? tucker_fit(cube, json_get_count(stage->params, "components"),
                                                json_get_number(stage->params, "tolerance"),
                                                json_get_count(stage->params, "iterations"), stage->random, error)
                                   : NULL;
    if (!model)
        return false;
    factors_keep_fit(stage, cube, model->residual, model->iterations, model->converged);
    stage->state[FACTOR_EMISSION] = g_steal_pointer(&model->emission);
    stage->state[FACTOR_EXCITATION] = g_steal_pointer(&model->excitation);
    stage->state[CORE] = g_steal_pointer(&model->core);
    return true;
}

static bool prepare(Stage *stage, GError **error)
{
    const Matrix *core = stage->state[CORE];
    if (core->cols != core->rows * core->rows)
        return fail(error, ERROR_INVALID, "its core has the wrong shape");
    factors_prepare(stage, tucker_basis(core, stage->state[FACTOR_EMISSION], stage->state[FACTOR_EXCITATION]), false);
    return true;
}

static json_t *describe(const Stage *stage)
{
    json_t *findings = factors_describe(stage);
    json_object_set_new(findings, "core", matrix_to_json(stage->state[CORE]));
    return findings;
}

static bool review(const Stage *stage, const Review *review, GError **error UNUSED)
{
    factors_review(stage, review);
    return true;
}

const Method tucker3_step = {
    .name = "tucker3",
    .summary = "Decompose EEMs with as many orthogonal components in each mode. A sample's features are its scores.",
    .params = params,
    .accepts = LAYOUT_EEM,
    .obscures = true,
    .learns = LEARNS_FROM_VALUES,
    .takes_missing = true,
    .arrays = {FACTOR_ARRAYS, {.name = "core", .shape = "fc"}},
    .check = factors_check,
    .fit = fit,
    .prepare = prepare,
    .apply = factors_apply,
    .describe = describe,
    .review = review,
};
