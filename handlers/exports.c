/* Findings as files for other programs. */
#include "handlers/handlers.h"
#include "models/formats/openfluor.h"
#include "models/store/analyses.h"
#include "models/store/models.h"

/* Takes the record. A model keeps its decomposition under the step's name. */
static bool respond_openfluor(Response *response, json_t *taken, GError **error)
{
    g_autoptr(json_t) record = taken;
    const json_t *findings = json_object_get(record, "findings");
    const json_t *decomposition =
        json_object_get(findings, "parafac") ? json_object_get(findings, "parafac") : findings;
    if (!json_object_get(decomposition, "non_negative"))
        return record && fail(error, ERROR_CONFLICT, "it holds no PARAFAC model to export");
    respond_file(response, "text/plain; charset=utf-8", "openfluor.txt",
                 openfluor_write(decomposition, json_get_text(record, "id"),
                                 json_array_size(json_object_get(findings, "samples")),
                                 json_get_text(record, "created_at")));
    return true;
}

bool export_model_openfluor(const Request *request, Response *response, GError **error)
{
    return respond_openfluor(
        response, models_get(request_store(request), request_study(request), request->id, true, error), error);
}

bool export_analysis_openfluor(const Request *request, Response *response, GError **error)
{
    return respond_openfluor(response, analyses_get(request_store(request), request_study(request), request->id, error),
                             error);
}
