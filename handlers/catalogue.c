/* What recipes can be made of. */
#include "handlers/handlers.h"
#include "models/analyses/analysis.h"
#include "models/learners/registry.h"
#include "models/pipeline/plan.h"
#include "models/pipeline/recipe.h"
#include "models/steps/registry.h"

bool list_recipes(const Request *request UNUSED, Response *response, GError **error)
{
    json_t *recipes = recipes_describe(error);
    return recipes && respond(response, 200, json_pack("{so sn}", "items", recipes, "next"));
}

bool list_steps(const Request *request UNUSED, Response *response, GError **error UNUSED)
{
    json_t *items = json_array();
    methods_describe(all_steps, "step", items);
    methods_describe(all_learners, "learner", items);
    analyses_describe(items);
    return respond(response, 200,
                   json_pack("{so sn so}", "items", items, "next", "validation", params_describe(plan_params)));
}
