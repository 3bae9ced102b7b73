#include "models/store/models.h"

#include "handlers/handlers.h"
#include "models/service/work.h"

const Param model_list_params[] = {
    {"name", PARAM_TEXT, .help = "Only the versions of this name."},
    {"state", PARAM_TEXT, "Only these.", .choices = "candidate active retired"},
    PAGE_PARAMS,
    {0},
};

static const Param transition_params[] = {{"reason", PARAM_TEXT, "Why; it is kept with the change.", .high = 2000},
                                          {0}};

/* `recalibrates` may be NULL. */
static bool submit(const Request *request, const char *recalibrates, Response *response, GError **error)
{
    g_autoptr(json_t) body = request_json(request, NULL, error);
    json_object_set_new(body, "recalibrates", json_string(recalibrates));
    return body && respond_with_job(request, response,
                                    work_submit_training(request_store(request), request->access->actor, body, error),
                                    get_model, error);
}

bool train_model(const Request *request, Response *response, GError **error)
{
    return submit(request, NULL, response, error);
}

bool recalibrate_model(const Request *request, Response *response, GError **error)
{
    return submit(request, request->id, response, error);
}

/* A submitter sees the active models alone, and not their findings. */
bool list_models(const Request *request, Response *response, GError **error)
{
    if (request->access->role == ROLE_SUBMITTER) {
        const char *state = json_get_text(request->fields, "state");
        if (state && !g_str_equal(state, "active"))
            return fail(error, ERROR_FORBIDDEN, "the role submitter may see only active models");
        json_object_set_new(request->fields, "state", json_string("active"));
    }
    return respond(
        response, 200,
        models_list(request_store(request), request_study(request), request->fields, request_page(request), error));
}

bool get_model(const Request *request, Response *response, GError **error)
{
    bool with_findings = request->access->role != ROLE_SUBMITTER;
    g_autoptr(json_t) model =
        models_get(request_store(request), request_study(request), request->id, with_findings, error);
    if (with_findings)
        return respond_audited(request, response, "model.read", request->id, g_steal_pointer(&model), error);
    if (model && !g_str_equal(json_get_text(model, "state"), "active"))
        return fail(error, ERROR_FORBIDDEN, "the role submitter may see only active models");
    return respond(response, 200, g_steal_pointer(&model));
}

static bool move_to(const char *state, const Request *request, Response *response, GError **error)
{
    g_autoptr(json_t) fields = request_json(request, transition_params, error);
    return fields && respond(response, 200,
                             models_set_state(request_store(request), request->access->actor, request->id, state,
                                              json_get_text(fields, "reason"), error));
}

bool activate_model(const Request *request, Response *response, GError **error)
{
    return move_to("active", request, response, error);
}

bool retire_model(const Request *request, Response *response, GError **error)
{
    return move_to("retired", request, response, error);
}
