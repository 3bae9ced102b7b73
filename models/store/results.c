#include "models/store/results.h"

#include "models/store/uploads.h"
#include "models/store/view.h"

static const View result_view = {
    "result", "results t",
    "body, json_build_object('spoilt', exists (select from controls c where c.study = t.study and c.model = t.model "
    "and outcome = 'failed' and c.batch = t.body::json->>'batch'))"};

static char *format_time(gint64 time)
{
    g_autoptr(GDateTime) seconds = g_date_time_new_from_unix_utc(time / G_USEC_PER_SEC);
    g_autoptr(GDateTime) exact = g_date_time_add(seconds, time % G_USEC_PER_SEC);
    return g_date_time_format(exact, "%Y-%m-%dT%H:%M:%S.%fZ");
}

static void add_result(Change *change, const json_t *result, const char *upload, const json_t *subjects)
{
    const char *body = change_keep(change, json_write(result));
    change_add(change, RECORD_RESULT,
               FIELDS(field_text(json_get_text(result, "id")),
                      field_text(json_get_text(subjects, json_get_text(result, "subject"))),
                      field_text(json_get_text(json_object_get(result, "model"), "id")), field_text(upload),
                      field_text(body), field_time(change->time)));
}

static void add_control(Change *change, const json_t *control, const char *upload)
{
    const char *body = change_keep(change, json_write(control));
    change_add(change, RECORD_CONTROL,
               FIELDS(field_text(json_get_text(control, "id")),
                      field_text(json_get_text(json_object_get(control, "model"), "id")), field_text(upload),
                      field_text(json_get_text(control, "batch")), field_text(json_get_text(control, "material")),
                      field_text(json_get_flag(control, "passed") ? "passed" : "failed"), field_text(body),
                      field_time(change->time)));
}

bool results_create(Store *store, Actor actor, const Upload *upload, const Batch *batch, const json_t *scored,
                    GError **error)
{
    g_autoptr(Change) change = change_new(store, actor);
    g_autoptr(json_t) subjects = upload_log_subjects(change, batch);
    g_autofree char *now = format_time(change->time);
    const json_t *controls = json_object_get(scored, "controls");
    const json_t *results = json_object_get(scored, "results");
    const char *upload_id = NULL;
    for (size_t i = 0; i < json_array_size(controls) + json_array_size(results); i++) {
        bool is_control = i < json_array_size(controls);
        json_t *item =
            is_control ? json_array_get(controls, i) : json_array_get(results, i - json_array_size(controls));
        const char *id = change_keep(change, id_new(is_control ? "control" : "result"));
        json_object_set_new(item, "id", json_string(id));
        json_object_set_new(item, "created_at", json_string(now));
        change_log(change, is_control ? "control.create" : "result.create", id,
                   json_get_text(json_object_get(item, "model"), "id"));
        if (!upload_id)
            upload_id = upload_add_records(change, upload, batch, subjects, NULL);
        if (is_control)
            add_control(change, item, upload_id);
        else
            add_result(change, item, upload_id, subjects);
    }
    return change_commit(change, error);
}

void result_flag_control(const json_t *result)
{
    json_append_flag(json_object_get(result, "flags"), "control-failed",
                     "a control of this batch failed, so the measurement is in doubt");
}

static json_t *settle(json_t *result)
{
    if (json_get_flag(result, "spoilt"))
        result_flag_control(result);
    json_object_del(result, "spoilt");
    return result;
}

json_t *results_get(Store *store, const char *study, const char *id, GError **error)
{
    return settle(view_get(store, study, &result_view, id, error));
}

json_t *results_list(Store *store, const char *study, const char *subject, const json_t *filters, Page page,
                     GError **error)
{
    json_t *list = view_list(
        store, study, &result_view,
        FILTERS({"subject = ?", subject},
                {"model in (select id from models where study = $1 and ?::text in (id, name))",
                 json_get_text(filters, "model")},
                {"upload = (select upload from results where study = $1 and id = ?)", json_get_text(filters, "with")}),
        page, error);
    for (size_t i = 0; i < json_array_size(json_object_get(list, "items")); i++)
        settle(json_array_get(json_object_get(list, "items"), i));
    return list;
}
