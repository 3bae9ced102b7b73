#include "models/store/results.h"

#include "handlers/handlers.h"
#include "models/service/scoring.h"
#include "models/store/subjects.h"

const Param scoring_params[] = {
    {"model", PARAM_TEXT, .help = "Run only the model with this id or name."},
    {"prevalence", PARAM_NUMBER, "Of the positive class among those who are tested.", .low = 1e-6, .high = 0.999999},
    {"modality", PARAM_TEXT, "If given, it must be the route's.", .choices = MODALITIES},
    UPLOAD_PARAMS,
    {0},
};

// clang-format off
#define RESULT_FILTERS \
    {"subject", PARAM_TEXT, .help = "Only this subject's, by code or id."}, \
    {"model", PARAM_TEXT, .help = "Only this model's, by id or name."}, \
    {"with", PARAM_TEXT, .help = "Only those from the same upload as the result with this id."}
// clang-format on

const Param result_filter_params[] = {RESULT_FILTERS, {0}};
const Param result_list_params[] = {RESULT_FILTERS, PAGE_PARAMS, {0}};

static bool score(const char *modality, const Request *request, Response *response, GError **error)
{
    const char *named = json_get_text(request->fields, "modality");
    if (named && !g_str_equal(named, modality))
        return fail(error, ERROR_INVALID, "`modality` is %s, but this route scores the modality %s", named, modality);
    Upload upload = {modality, request->files, request->fields};
    return respond(response, 201, scoring_run(request->service, request->access, &upload, error));
}

bool score_spectra(const Request *request, Response *response, GError **error)
{
    return score("spectrum", request, response, error);
}

bool score_eems(const Request *request, Response *response, GError **error)
{
    return score("eem", request, response, error);
}

bool score_panels(const Request *request, Response *response, GError **error)
{
    return score("panel", request, response, error);
}

bool score_expression(const Request *request, Response *response, GError **error)
{
    return score("expression", request, response, error);
}

bool score_images(const Request *request, Response *response, GError **error)
{
    return score("image", request, response, error);
}

static char *requested_subject(const Request *request)
{
    const char *wanted = json_get_text(request->fields, "subject");
    return wanted ? subject_id_of_reference(request_store(request), request_study(request), wanted) : NULL;
}

json_t *results_requested(const Request *request, Page page, GError **error)
{
    g_autofree char *subject = requested_subject(request);
    return results_list(request_store(request), request_study(request), subject, request->fields, page, error);
}

bool list_results(const Request *request, Response *response, GError **error)
{
    g_autofree char *subject = requested_subject(request);
    return respond_audited(request, response, "result.list", subject,
                           results_requested(request, request_page(request), error), error);
}

bool get_result(const Request *request, Response *response, GError **error)
{
    return respond_audited(request, response, "result.read", request->id,
                           results_get(request_store(request), request_study(request), request->id, error), error);
}
