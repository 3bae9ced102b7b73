/* A map of the subjects in two dimensions, made without their labels. */
#include "models/analyses/preparation.h"

static const Param params[] = {
    ANALYSIS_PARAMS,
    {"method", PARAM_TEXT, "The step that makes the map.", "\"tsne\"", .choices = "tsne umap pca"},
    {"features", PARAM_TEXTS, .help = "Only these features."},
    {"model", PARAM_TEXT, .help = "Or only those that this model uses."},
    {"perplexity", PARAM_NUMBER, "For t-SNE; 30 by default.", .low = 1, .high = 1000},
    STANDARDISING_STEPS_PARAM,
    {"labels", PARAM_TEXTS, .help = "Only the subjects with these labels."},
    EXCLUDE_PARAM,
    {0},
};

static json_t *list_steps(const Inquiry *inquiry)
{
    json_t *steps = inquiry_standardising_steps(inquiry);
    if (inquiry_features(inquiry))
        json_array_insert_new(steps, 0, json_pack("{ss sO}", "step", "keep", "features", inquiry_features(inquiry)));
    const char *method = json_get_text(inquiry->params, "method");
    json_array_append_new(steps, g_str_equal(method, "tsne") ? json_pack("{ss sO*}", "step", method, "perplexity",
                                                                         json_object_get(inquiry->params, "perplexity"))
                                                             : json_pack("{ss si}", "step", method, "components", 2));
    return steps;
}

static bool plan(Inquiry *inquiry, GError **error)
{
    inquiry->design = inquiry_subjects(inquiry, error);
    g_autoptr(json_t) steps = list_steps(inquiry);
    return inquiry->design && inquiry_check_steps(inquiry, steps, error);
}

static bool run(Inquiry *inquiry, GError **error)
{
    g_autoptr(json_t) steps = list_steps(inquiry);
    g_autoptr(Cohort) map = inquiry_prepare(inquiry, steps, NULL, error);
    for (size_t i = 0; map && i < map->n; i++)
        json_object_update_new(json_array_get(inquiry->members, i),
                               json_pack("{ss? so}", "label", specimen_field(map->members[i].specimen, FIELD_LABEL),
                                         "map", json_figures(map->members[i].rows->data, map->layout->width)));
    return map && json_object_set_new(inquiry->findings, "axes", json_texts(map->layout->names)) == 0;
}

const Analysis embed_analysis = {
    .name = "embed",
    .summary = "Map the subjects onto two dimensions, without their labels.",
    .params = params,
    .plan = plan,
    .run = run,
};
