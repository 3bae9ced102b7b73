#include "models/store/audit.h"

#include "handlers/handlers.h"

#define CHAIN_PARAM                                                                                                    \
    {                                                                                                                  \
        "chain", PARAM_TEXT, "The study's own, or that of keys which belong to no study.", "\"study\"",                \
            .choices = "study " UNKNOWN_KEYS                                                                           \
    }

const Param audit_list_params[] = {
    {"action", PARAM_TEXT, .help = "Only this action, such as result.create."},
    {"actor", PARAM_TEXT, .help = "Only what this key did, by its id."},
    {"target", PARAM_TEXT, .help = "Only what concerned this id."},
    CHAIN_PARAM,
    PAGE_PARAMS,
    {0},
};

const Param audit_verify_params[] = {CHAIN_PARAM, {0}};

static const char *chain_of(const Request *request)
{
    return g_str_equal(json_get_text(request->fields, "chain"), UNKNOWN_KEYS) ? UNKNOWN_KEYS : request_study(request);
}

bool list_audit(const Request *request, Response *response, GError **error)
{
    return respond(
        response, 200,
        audit_list(request_store(request), chain_of(request), request->fields, request_page(request), error));
}

bool verify_audit(const Request *request, Response *response, GError **error)
{
    return respond(response, 200, audit_verify(request_store(request), chain_of(request), error));
}
