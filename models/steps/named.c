/* Keeping or dropping features by name. */
#include "models/base/names.h"
#include "models/steps/selection.h"

static const Param params[] = {{"features", PARAM_TEXTS, "It lists their names.", .required = true}, {0}};

static bool prepare(Stage *stage, GError **error)
{
    const json_t *names = json_object_get(stage->params, "features");
    g_autofree size_t *columns = layout_require(stage->in, names, "features", error);
    bool drops = g_str_equal(stage->method->name, "drop");
    g_autoptr(Matrix) marks = matrix_filled(1, stage->in->width, drops);
    for (size_t i = 0; columns && i < json_array_size(names); i++)
        marks->data[columns[i]] = !drops;
    return columns && selection_prepare_marked(stage, marks, error);
}

const Method keep_step = {
    .name = "keep",
    .summary = "Keep the named features, and no others.",
    .params = params,
    .accepts = LAYOUT_FEATURES,
    .resamples = true,
    .takes_missing = true,
    .prepare = prepare,
    .apply = selection_apply,
    .trace = trace_by_name,
};

const Method drop_step = {
    .name = "drop",
    .summary = "Drop the named features.",
    .params = params,
    .accepts = LAYOUT_FEATURES,
    .resamples = true,
    .takes_missing = true,
    .prepare = prepare,
    .apply = selection_apply,
    .trace = trace_by_name,
};
