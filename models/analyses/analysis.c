#include "models/analyses/analysis.h"

// clang-format off
#define ANALYSES(X) \
    X(decompose_analysis) \
    X(differential_analysis) \
    X(enrichment_analysis) \
    X(random_panels_analysis) \
    X(staging_analysis) \
    X(cutoff_analysis) \
    X(match_analysis) \
    X(describe_analysis) \
    X(correlate_analysis) \
    X(embed_analysis) \
    X(kernel_map_analysis)
// clang-format on

#define ANALYSIS_DECLARATION(analysis) extern const Analysis analysis;
#define ANALYSIS_ADDRESS(analysis) &(analysis),
ANALYSES(ANALYSIS_DECLARATION)
static const Analysis *const all_analyses[] = {ANALYSES(ANALYSIS_ADDRESS) NULL};

static const Analysis *find_analysis(const json_t *request, GError **error)
{
    const char *name = json_get_text(request, "analysis");
    for (const Analysis *const *analysis = all_analyses; name && *analysis; analysis++)
        if (g_str_equal((*analysis)->name, name))
            return *analysis;
    return name
               ? fail_null(error, ERROR_INVALID, "there is no analysis called `%.100s`; GET /v1/steps lists them", name)
               : fail_null(error, ERROR_INVALID, "`analysis` is required; GET /v1/steps lists them");
}

json_t *analysis_resolve(const json_t *request, GError **error)
{
    const Analysis *analysis = find_analysis(request, error);
    return analysis ? params_resolve(analysis->params, request, error) : NULL;
}

/* Where an analysis takes a panel as `features` or as a `model`. */
static bool check_panel(const Inquiry *inquiry, GError **error)
{
    const Param *param = inquiry->analysis->params;
    while (param->name && !g_str_equal(param->name, "features"))
        param++;
    const json_t *model = param->name ? json_object_get(inquiry->inputs, "model") : NULL;
    if (model && json_object_get(inquiry->params, "features"))
        return fail(error, ERROR_INVALID, "give `features` or `model`, but not both");
    return !model || json_object_get(json_object_get(model, "needs"), "features") ||
           fail(error, ERROR_INVALID, "`model` has no panel of named features; leave it out to use all the values");
}

Inquiry *inquiry_new(const Batch *dataset, json_t *request, json_t *inputs, GError **error)
{
    g_autoptr(Inquiry) inquiry = g_new(Inquiry, 1);
    *inquiry = (Inquiry){.analysis = find_analysis(request, error),
                         .dataset = dataset,
                         .params = json_incref(request),
                         .inputs = json_incref(inputs),
                         .findings = json_object(),
                         .warnings = json_array()};
    if (!inquiry->analysis || !check_panel(inquiry, error) || !inquiry->analysis->plan(inquiry, error))
        return NULL;
    json_array_extend(inquiry->warnings, inquiry->design ? inquiry->design->warnings : NULL);
    return g_steal_pointer(&inquiry);
}

bool inquiry_run(Inquiry *inquiry, Progress progress, GError **error)
{
    inquiry->progress = progress;
    inquiry->members = json_objects(inquiry->design ? inquiry->design->cohort->n : 0);
    return inquiry->analysis->run(inquiry, error);
}

void inquiry_free(Inquiry *inquiry)
{
    design_free(inquiry->design);
    strata_clear(&inquiry->strata);
    json_decref(inquiry->params);
    json_decref(inquiry->inputs);
    json_decref(inquiry->findings);
    json_decref(inquiry->members);
    json_decref(inquiry->warnings);
    g_free(inquiry);
}

void analyses_describe(json_t *list)
{
    for (const Analysis *const *analysis = all_analyses; *analysis; analysis++)
        json_array_append_new(list,
                              json_pack("{ss ss ss so}", "kind", "analysis", "name", (*analysis)->name, "summary",
                                        (*analysis)->summary, "parameters", params_describe((*analysis)->params)));
}
