#include "models/store/results.h"

#include "models/store/uploads.h"
#include "models/store/view.h"

static const View result_view = {"result", "results t", "body"};

static char *format_time(gint64 time)
{
    g_autoptr(GDateTime) seconds = g_date_time_new_from_unix_utc(time / G_USEC_PER_SEC);
    g_autoptr(GDateTime) exact = g_date_time_add(seconds, time % G_USEC_PER_SEC);
    return g_date_time_format(exact, "%Y-%m-%dT%H:%M:%S.%fZ");
}

bool results_create(Store *store, Actor actor, const Upload *upload, const Batch *batch, json_t *results,
                    GError **error)
{
    g_autoptr(Change) change = change_new(store, actor);
    g_autoptr(json_t) subjects = upload_log_subjects(change, batch);
    g_autofree char *now = format_time(change->time);
    const char *upload_id = NULL;
    for (size_t i = 0; i < json_array_size(results); i++) {
        json_t *result = json_array_get(results, i);
        const char *id = change_keep(change, id_new("result"));
        const char *model = json_get_text(json_object_get(result, "model"), "id");
        json_object_set_new(result, "id", json_string(id));
        json_object_set_new(result, "created_at", json_string(now));
        change_log(change, "result.create", id, model);
        if (!upload_id)
            upload_id = upload_add_records(change, upload, batch, subjects, NULL);
        const char *body = change_keep(change, json_write(result));
        change_add(change, RECORD_RESULT,
                   FIELDS(field_text(id), field_text(json_get_text(subjects, json_get_text(result, "subject"))),
                          field_text(model), field_text(upload_id), field_text(body), field_time(change->time)));
    }
    return change_commit(change, error);
}

json_t *results_get(Store *store, const char *study, const char *id, GError **error)
{
    return view_get(store, study, &result_view, id, error);
}

json_t *results_list(Store *store, const char *study, const char *subject, const char *model, Page page, GError **error)
{
    return view_list(store, study, &result_view,
                     FILTERS({"subject = ?", subject},
                             {"model in (select id from models where study = $1 and ?::text in (id, name))", model}),
                     page, error);
}
