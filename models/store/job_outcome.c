#include "models/store/job_outcome.h"

#include "models/store/subjects.h"

bool job_succeed(Connection *connection, const Job *job, const char *result_url, GError **error)
{
    g_autoptr(Rows) rows =
        db_query(connection,
                 "update jobs set state = 'succeeded', progress = 1, result = $3, finished_at = now()"
                 " where id = $1 and lease = $2 and state = 'running' returning id",
                 FIELDS(field_text(job->id), field_text(job->lease), field_text(result_url)), error);
    return rows && (rows_count(rows) > 0 || fail(error, ERROR_CONFLICT, "the job is no longer this worker's"));
}

void sample_findings_add(Change *change, const char *owner, const Cohort *cohort, const json_t *members)
{
    for (size_t i = 0; i < cohort->n; i++) {
        const GPtrArray *specimen = cohort->members[i].specimen;
        const char *subject =
            change_keep(change, subject_id(change->store, change->actor.study, specimen_subject(specimen)));
        g_autoptr(json_t) found =
            json_pack("{ss so}", "subject", specimen_subject(specimen), "samples", specimen_sample_names(specimen));
        json_object_update(found, json_array_get(members, i));
        const char *text = change_keep(change, json_write(found));
        for (size_t r = 0; r < specimen->len; r++) {
            const Sample *sample = specimen->pdata[r];
            change_add(change, RECORD_SAMPLE_FINDING,
                       FIELDS(field_text(owner), field_text(sample->upload), field_integer((gint64)sample->position),
                              field_text(subject), field_text(r == 0 ? text : NULL)));
        }
    }
}

void sample_findings_place(json_t *record)
{
    json_object_set(json_object_get(record, "findings"), "samples", json_object_get(record, "samples"));
    json_object_del(record, "samples");
}
