#include "models/steps/selection.h"

static const Param params[] = {
    {"keep", PARAM_TEXTS, "The biotypes to keep, as the annotation spells them.", .fallback = "[\"protein_coding\"]"},
    {0},
};

static bool prepare(Stage *stage, GError **error)
{
    if (!stage->in->biotypes)
        return fail(error, ERROR_INVALID, "it needs a dataset with an `annotation` that has a `biotype` column");
    const json_t *kept = json_object_get(stage->params, "keep");
    g_autoptr(Matrix) marks = matrix_new(1, stage->in->width);
    for (size_t j = 0; j < marks->cols; j++)
        for (size_t k = 0; k < json_array_size(kept); k++)
            marks->data[j] += text_alike(stage->in->biotypes[j], json_string_value(json_array_get(kept, k)));
    return selection_prepare_marked(stage, marks, error);
}

const Method biotype_filter_step = {
    .name = "biotype-filter",
    .summary = "Keep the features of some biotypes.",
    .params = params,
    .accepts = LAYOUT_FEATURES,
    .takes_missing = true,
    .prepare = prepare,
    .apply = selection_apply,
    .describe = selection_describe,
};
