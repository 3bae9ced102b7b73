#include "models/pipeline/published.h"

#include "models/pipeline/labels.h"
#include "models/pipeline/review.h"
#include "models/stats/confusion.h"

static const Param published_params[] = {
    {"source", PARAM_TEXT, "Where the coefficients and figures come from.", .high = 2000},
    {"positive", PARAM_TEXTS, "It is the class that a positive score calls.", .required = true},
    {"negative", PARAM_TEXTS, "It is the other class.", .required = true},
    {"protocol", PARAM_TEXT, .help = "How the figures were measured, such as by resubstitution."},
    {"auc", PARAM_NUMBER, "As published.", .low = 0, .high = 1},
    {"sensitivity", PARAM_NUMBER, "As published.", .low = 0, .high = 1},
    {"specificity", PARAM_NUMBER, "As published.", .low = 0, .high = 1},
    {"confusion", PARAM_OBJECT, .help = "The published tp, fn, fp and tn."},
    {0},
};

static const Param confusion_params[] = {
    {"tp", PARAM_INTEGER, "It is a count.", .required = true, .high = 1e9},
    {"fn", PARAM_INTEGER, "It is a count.", .required = true, .high = 1e9},
    {"fp", PARAM_INTEGER, "It is a count.", .required = true, .high = 1e9},
    {"tn", PARAM_INTEGER, "It is a count.", .required = true, .high = 1e9},
    {0},
};

static json_t *describe_figures(const json_t *published, GError **error)
{
    const json_t *given = json_object_get(published, "confusion");
    g_autoptr(json_t) counts = given ? params_resolve(confusion_params, given, error) : NULL;
    if (given && !counts)
        return NULL;
    json_t *figures = json_pack("{sO* sO*}", "source", json_object_get(published, "source"), "protocol",
                                json_object_get(published, "protocol"));
    for (const Param *param = published_params; param->name; param++)
        if (param->type == PARAM_NUMBER && json_object_get(published, param->name))
            json_object_set_new(
                figures, param->name,
                json_pack("{sO sn sn}", "value", json_object_get(published, param->name), "low", "high"));
    if (counts)
        json_object_update_new(
            figures, confusion_describe((Confusion){json_get_number(counts, "tp"), json_get_number(counts, "fn"),
                                                    json_get_number(counts, "fp"), json_get_number(counts, "tn")}));
    return figures;
}

/* The features are those of a leading `keep`, or else those that have coefficients. */
static Layout *input_of(const Recipe *recipe, GError **error)
{
    Setting learner = part_setting(recipe_learner(recipe), 0);
    if (!g_str_equal(learner.method->name, "declared"))
        return fail_null(error, ERROR_INVALID, "`dataset` is required: the id of the dataset to train on");
    if (recipe->n_candidates > 1 || recipe_count_fixed(recipe) + 1 < recipe->n_parts ||
        !g_str_equal(json_get_text(recipe->fields, "modality"), "panel"))
        return fail_null(error, ERROR_INVALID,
                         "without a `dataset`, the modality is panel, and nothing can be learnt or searched");
    Setting first = part_setting(&recipe->parts[recipe->n_hidden], 0);
    g_autoptr(json_t) layout =
        json_pack("{so}", "features",
                  g_str_equal(first.method->name, "keep") ? json_incref(json_object_get(first.params, "features"))
                                                          : json_keys(json_object_get(learner.params, "coefficients")));
    return json_array_size(json_object_get(layout, "features")) > 0
               ? layout_from_json(layout, error)
               : fail_null(error, ERROR_INVALID, "it names no features");
}

static json_t *read_published(const Recipe *recipe, const json_t *request, GError **error)
{
    g_autoptr(json_t) given = json_object();
    json_object_update(given, json_object_get(recipe->fields, "published"));
    json_object_update_new(given, json_pack("{sO* sO*}", "positive", json_object_get(request, "positive"), "negative",
                                            json_object_get(request, "negative")));
    json_t *published = params_resolve(published_params, given, error);
    return published ? published : fail_null_within(error, "published: ");
}

Trained *published_declare(const json_t *request, GError **error)
{
    g_autoptr(Recipe) recipe = recipe_parse(json_object_get(request, "recipe"), json_object_get(request, "set"), error);
    g_autoptr(Layout) layout = recipe ? input_of(recipe, error) : NULL;
    g_autoptr(json_t) published = layout ? read_published(recipe, request, error) : NULL;
    g_autoptr(json_t) figures = published ? describe_figures(published, error) : NULL;
    if (!figures)
        return NULL;
    g_autofree char *positive = labels_class_name(json_object_get(published, "positive"));
    g_autofree char *negative = labels_class_name(json_object_get(published, "negative"));
    if (!*positive || !*negative || text_alike(positive, negative))
        return fail_null(error, ERROR_INVALID, "`positive` and `negative` have to name two classes");
    g_autoptr(Cohort) nobody = cohort_new(layout, 0);
    g_autoptr(GPtrArray) stages = chain_new();
    g_autoptr(Cohort) fitted =
        chain_fit(stages, recipe, (Span){0, recipe->n_parts}, 0, nobody, random_seeded(0), error);
    if (!fitted)
        return NULL;
    g_autoptr(Trained) trained = g_new0(Trained, 1);
    trained->model = model_new(g_ptr_array_ref(stages), calibration_none(),
                               json_pack("{so so s[ss] s{} s{}}", "recipe", recipe_to_json(recipe, 0), "layout",
                                         layout_to_json(layout), "classes", negative, positive, "declared", "merit"));
    trained->card = model_card(trained->model);
    json_object_update_new(
        trained->card, json_pack("{s{sO} s[s]}", "apparent", "published", figures, "warnings",
                                 "its figures are the published ones; it has not been evaluated on any cohort here"));
    trained->findings = json_object();
    return chain_review(stages, 0, (Review){.input = nobody, .findings = trained->findings}, error)
               ? g_steal_pointer(&trained)
               : NULL;
}
