/* The order in which markers turn abnormal, and every subject's stage, without validating a model. */
#include "models/analyses/preparation.h"
#include "models/pipeline/review.h"

static const Param params[] = {
    ANALYSIS_PARAMS,
    CLASS_PARAMS,
    {"features", PARAM_TEXTS, .help = "The markers. By default, all features."},
    {"model", PARAM_TEXT, .help = "Or those that this model uses."},
    {"steps", PARAM_LIST, "Steps to run first, as in a recipe, such as `log`.", .fallback = "[]"},
    {"clusters", PARAM_ANY, .help = "As for the learner `event-model`, and so are the following."},
    {"left_out", PARAM_INTEGER, "How many markers take no part.", .low = 0, .high = 200},
    {"mixtures", PARAM_TEXT, "How they are fitted.", .choices = "auto pooled by-class"},
    {"search", PARAM_TEXT, "How the order is found.", .choices = "auto enumerate mcmc"},
    {"starts", PARAM_INTEGER, "Greedy searches.", .low = 1, .high = 1000},
    {"tries", PARAM_INTEGER, "Swaps in each of those.", .low = 0, .high = 100000},
    {"draws", PARAM_INTEGER, "Steps of the Markov chain.", .low = 100, .high = 1e7},
    {"burn_in", PARAM_NUMBER, "The share of those that is discarded.", .low = 0, .high = 0.95},
    {0},
};

static Recipe *build_recipe(const Inquiry *inquiry, GError **error)
{
    static const char *const passed_on[] = {"clusters", "left_out", "mixtures", "search",
                                            "starts",   "tries",    "draws",    "burn_in"};
    json_t *learner = json_pack("{ss}", "learner", "event-model");
    for (size_t i = 0; i < G_N_ELEMENTS(passed_on); i++)
        json_object_set(learner, passed_on[i], json_object_get(inquiry->params, passed_on[i]));
    json_t *steps = json_copy(json_object_get(inquiry->params, "steps"));
    if (inquiry_features(inquiry))
        json_array_append_new(steps, json_pack("{ss sO}", "step", "keep", "features", inquiry_features(inquiry)));
    g_autoptr(json_t) source =
        json_pack("{ss so so}", "modality", inquiry->dataset->modality, "steps", steps, "learner", learner);
    g_autoptr(Recipe) recipe = recipe_parse(source, NULL, error);
    return recipe && recipe->n_candidates > 1 ? fail_null(error, ERROR_INVALID, "an analysis can have no searches")
                                              : g_steal_pointer(&recipe);
}

static bool plan(Inquiry *inquiry, GError **error)
{
    inquiry->design = design_new(inquiry->dataset, inquiry->params, NULL, error);
    g_autoptr(Recipe) recipe = inquiry->design ? build_recipe(inquiry, error) : NULL;
    return recipe && recipe_check(recipe, inquiry->design->cohort, 1, inquiry->warnings, error);
}

static bool run(Inquiry *inquiry, GError **error)
{
    const Design *design = inquiry->design;
    g_autoptr(Recipe) recipe = build_recipe(inquiry, error);
    g_autoptr(GPtrArray) stages = chain_new();
    g_autoptr(Cohort) markers = recipe ? chain_fit(stages, recipe, (Span){0, recipe->n_parts}, 0, design->cohort,
                                                   random_seeded(json_get_count(inquiry->params, "seed")), error)
                                       : NULL;
    Review review = {design->cohort, NULL, inquiry->findings, inquiry->members, inquiry->warnings, design->classes};
    if (!markers || !chain_review(stages, 0, review, error))
        return false;
    for (size_t i = 0; i < design->cohort->n; i++)
        json_object_set_new(json_array_get(inquiry->members, i), "class",
                            json_string(design->classes[design->cohort->members[i].label]));
    json_object_update(inquiry->findings, json_object_get(inquiry->findings, "event-model"));
    json_object_del(inquiry->findings, "event-model");
    json_object_set(inquiry->findings, "cohort", design->summary);
    g_autoptr(Model) model = model_new(g_steal_pointer(&stages), calibration_none(),
                                       json_pack("{so}", "classes", json_texts(design->classes)));
    inquiry->strata = strata_find(model, inquiry->dataset, design, inquiry->members, inquiry->findings);
    return true;
}

const Analysis staging_analysis = {
    .name = "staging",
    .summary = "Find the order of events by the scaled event-based model, and stage every labelled subject.",
    .params = params,
    .plan = plan,
    .run = run,
};
