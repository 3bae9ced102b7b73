#include "models/base/method.h"
#include "models/numerics/linalg.h"

enum { MEAN, LOADINGS, EXPLAINED };

static const Param params[] = {
    {"components", PARAM_INTEGER, "How many to keep; fewer where the training rows hold fewer.", "10", .low = 1,
     .high = 1000},
    {0},
};

static bool fit(Stage *stage, const Cohort *training, GError **error)
{
    const Svd *svd = cohort_recall(training, "centred svd");
    if (!svd) {
        Matrix *rows = cohort_stack(training);
        matrix_free(centre_columns(rows));
        svd = cohort_remember(training, "centred svd", svd_of(rows, error), (GDestroyNotify)svd_free);
    }
    if (!svd)
        return false;
    if (svd->rank == 0)
        return fail(error, ERROR_INVALID, "the training rows are all the same");
    size_t components = MIN(json_get_count(stage->params, "components"), svd->rank);
    stage->state[MEAN] = cohort_mean(training);
    stage->state[LOADINGS] = svd_directions(svd, components);
    stage->state[EXPLAINED] = matrix_new(1, components);
    add_scaled(stage->state[EXPLAINED]->data, 100 / svd->total, svd->squares->data, components);
    return true;
}

static bool prepare(Stage *stage, GError **error UNUSED)
{
    stage->out = layout_numbered("PC", stage->state[LOADINGS]->rows);
    return true;
}

static void apply(const Stage *stage, Row *row)
{
    size_t width = stage->in->width;
    g_autofree double *centred = g_memdup2(row->in, width * sizeof *centred);
    add_scaled(centred, -1, stage->state[MEAN]->data, width);
    for (size_t k = 0; k < stage->out->width; k++)
        row->out[k] = dot(matrix_row(stage->state[LOADINGS], k), centred, width);
}

static json_t *describe(const Stage *stage)
{
    json_t *findings = layout_to_json(stage->in);
    json_object_set_new(findings, "explained_variance", json_figures(stage->state[EXPLAINED]->data, stage->out->width));
    json_object_set_new(findings, "loadings", matrix_to_json(stage->state[LOADINGS]));
    return findings;
}

const Method pca_step = {
    .name = "pca",
    .summary = "Project onto the leading principal components.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .obscures = true,
    .learns = LEARNS_FROM_VALUES,
    .arrays = {{.name = "mean", .shape = "1i"},
               {.name = "loadings", .shape = "ci"},
               {.name = "explained", .shape = "1c"}},
    .fit = fit,
    .prepare = prepare,
    .apply = apply,
    .describe = describe,
};
