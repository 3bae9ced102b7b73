/* Ratios of named features, as further features. On a log scale they are differences. */
#include "models/base/method.h"
#include "models/base/names.h"

#include <math.h>

static const Param params[] = {
    {"ratios", PARAM_TEXTS, "Each is two features with a slash between them, as in \"tau/Ab_42\".", .required = true},
    {"only", PARAM_FLAG, "Drop the features that came in.", .fallback = "false"},
    {0},
};

/* An output column, which is one input column where both are the same. */
typedef struct {
    size_t above, below;
} Terms;

static bool is_feature(const void *layout, const char *name)
{
    return layout_find_one(layout, name) != 0;
}

static bool prepare(Stage *stage, GError **error)
{
    const json_t *ratios = json_object_get(stage->params, "ratios");
    size_t kept = json_get_flag(stage->params, "only") ? 0 : stage->in->width;
    size_t width = kept + json_array_size(ratios);
    Terms *terms = g_new(Terms, width + 1);
    stage_keep(stage, terms, g_free);
    g_auto(GStrv) names = g_new0(char *, width + 1);
    for (size_t j = 0; j < width; j++) {
        const char *name = j < kept ? stage->in->names[j] : json_string_value(json_array_get(ratios, j - kept));
        g_auto(GStrv) parts = j < kept ? NULL : ratio_parse(name, is_feature, stage->in);
        terms[j] = parts && parts[1]
                       ? (Terms){layout_find_one(stage->in, parts[0]) - 1, layout_find_one(stage->in, parts[1]) - 1}
                       : (Terms){j, j};
        if (j >= kept && (terms[j].above == terms[j].below || g_strv_contains((const char *const *)names, name)))
            return fail(error, ERROR_INVALID, "\"%s\" is not a new ratio of two of the features", name);
        names[j] = g_strdup(name);
    }
    stage->out = layout_features(g_steal_pointer(&names));
    stage->out->scale = stage->in->scale;
    return width > 0 || fail(error, ERROR_INVALID, "`ratios` is empty");
}

static void apply(const Stage *stage, Row *row)
{
    const Terms *terms = stage->tables;
    g_autofree bool *undefined = g_new(bool, stage->out->width);
    bool logs = stage->in->scale == SCALE_LOG || stage->in->scale == SCALE_LOG_CPM;
    for (size_t j = 0; j < stage->out->width; j++) {
        double above = row->in[terms[j].above];
        double below = row->in[terms[j].below];
        row->out[j] = terms[j].above == terms[j].below ? above
                      : logs                           ? above - below
                      : below == 0                     ? NAN
                                                       : above / below;
        undefined[j] = isnan(row->out[j]) && !isnan(above + below);
    }
    row_flag_gaps(stage, row, undefined, "undefined-ratio", "divide by zero");
}

static void trace(const Stage *stage, const bool *out, bool *in)
{
    const Terms *terms = stage->tables;
    for (size_t j = 0; j < stage->out->width; j++) {
        in[terms[j].above] |= out[j];
        in[terms[j].below] |= out[j];
    }
}

const Method ratios_step = {
    .name = "ratios",
    .summary = "Add ratios of features, or their differences on a log scale.",
    .params = params,
    .accepts = LAYOUT_FEATURES,
    .cleans = true,
    .takes_missing = true,
    .prepare = prepare,
    .apply = apply,
    .trace = trace,
};
