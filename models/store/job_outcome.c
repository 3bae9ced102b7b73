#include "models/store/job_outcome.h"

#include "models/store/subjects.h"

bool job_succeed(Change *change, Connection *connection, gint64 next_entry UNUSED, GError **error)
{
    const Success *success = change->context;
    g_autoptr(Rows) rows = db_query(
        connection,
        "update jobs set state = 'succeeded', progress = 1, result = $3, finished_at = now()"
        " where id = $1 and lease = $2 and state = 'running' returning id",
        FIELDS(field_text(success->job->id), field_text(success->job->lease), field_text(success->url)), error);
    return rows && (rows_count(rows) > 0 || fail(error, ERROR_CONFLICT, "the job is no longer this worker's"));
}

static void add_found(Change *change, const char *owner, Found found_for)
{
    for (size_t i = 0; i < json_array_size(found_for.members); i++) {
        const GPtrArray *specimen = found_for.cohort->members[i].specimen;
        const char *subject =
            change_keep(change, subject_id(change->store, change->actor.study, specimen_subject(specimen)));
        g_autoptr(json_t) found =
            json_pack("{ss so}", "subject", specimen_subject(specimen), "samples", specimen_sample_names(specimen));
        json_object_update(found, json_array_get(found_for.members, i));
        const char *text = change_keep(change, json_write(found));
        for (size_t r = 0; r < specimen->len; r++) {
            const Sample *sample = specimen->pdata[r];
            change_add(change, RECORD_SAMPLE_FINDING,
                       FIELDS(field_text(owner), field_text(sample->upload), field_integer((gint64)sample->position),
                              field_text(subject), field_text(r == 0 ? text : NULL)));
        }
    }
}

void sample_findings_add(Change *change, const char *owner, const Product *product)
{
    add_found(change, owner, product->seen);
    add_found(change, change_keep(change, g_strconcat(owner, LEFT_OUT_SUFFIX, NULL)), product->left_out);
}

bool product_commit(Change *change, const Job *job, const char *collection, const char *id, const Product *product,
                    GError **error)
{
    sample_findings_add(change, id, product);
    change->guard = job_succeed;
    change->context = &(Success){job, change_keep(change, g_strconcat(collection, id, NULL))};
    change->announce = true;
    return change_commit(change, error);
}

json_t *sample_findings_place(json_t *record)
{
    json_t *specimens = json_object_get(record, "samples");
    json_t *outliers = json_array();
    for (size_t i = 0; i < json_array_size(specimens); i++)
        if (json_object_get(json_array_get(specimens, i), "outlier"))
            json_array_extend(outliers, json_object_get(json_array_get(specimens, i), "samples"));
    json_object_set_new(json_object_get(record, "findings"), "outliers", outliers);
    json_object_set(json_object_get(record, "findings"), "samples", specimens);
    if (json_array_size(json_object_get(record, "left_out_samples")) > 0)
        json_object_set(json_object_get(record, "findings"), "left_out_samples",
                        json_object_get(record, "left_out_samples"));
    json_object_del(record, "samples");
    json_object_del(record, "left_out_samples");
    return record;
}
