/* What recipes can be made of. */
#include "handlers/handlers.h"
#include "models/analyses/analysis.h"
#include "models/learners/registry.h"
#include "models/pipeline/plan.h"
#include "models/pipeline/recipe.h"
#include "models/service/synthetic.h"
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

bool get_example(const Request *request, Response *response, GError **error)
{
    g_autoptr(GPtrArray) files = synthetic_upload(request->id, SYNTHETIC_CASE);
    if (!files)
        return fail(error, ERROR_NOT_FOUND, "there is an example of each modality: " MODALITIES);
    const File *file = files->pdata[0];
    respond_file(response, "application/octet-stream", file->name, g_bytes_ref(file->bytes));
    return true;
}
