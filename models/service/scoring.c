#include "models/service/scoring.h"

#include "models/base/parallel.h"
#include "models/formats/measurements.h"
#include "models/pipeline/artifact.h"
#include "models/stats/merit.h"
#include "models/store/models.h"
#include "models/store/results.h"

enum { SPECIMENS_A_TASK = 16 };

typedef struct {
    Model *model;
    json_t *identity; /* "id", "name" and "version" */
    json_t *merit;
    char *state;
} Selected;

struct Selection {
    size_t n;
    Selected models[];
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_unref)

static void selection_clear(void *data)
{
    Selection *selection = data;
    for (Selected *selected = selection->models; selected < selection->models + selection->n; selected++) {
        model_unref(selected->model);
        json_decref(selected->identity);
        json_decref(selected->merit);
        g_free(selected->state);
    }
}

void selection_unref(Selection *selection)
{
    g_atomic_rc_box_release_full(selection, selection_clear);
}

Model *scoring_load_model(Service *service, const char *study, const char *id, GError **error)
{
    Stamp now = stamp_now(0);
    g_autofree char *key = g_strconcat(study, " ", id, NULL);
    Model *model = cache_get(service->models, key, now);
    if (model)
        return model;
    g_autoptr(GBytes) artifact = models_artifact(service->store, study, id, error);
    model = artifact ? artifact_read(artifact, error) : NULL;
    if (model)
        cache_put(service->models, key, model, now);
    return model;
}

static Selection *select_models(Service *service, const char *study, const char *reference, GError **error)
{
    g_autofree char *key = g_strconcat(study, " ", reference, NULL);
    Stamp now = stamp_now(store_generation(service->store));
    g_autoptr(Selection) selection = cache_get(service->selections, key, now);
    if (selection)
        return g_steal_pointer(&selection);
    g_autoptr(json_t) found = models_find(service->store, study, reference, error);
    if (!found)
        return NULL;
    selection = g_atomic_rc_box_alloc0(sizeof(Selection) + json_array_size(found) * sizeof(Selected));
    for (size_t i = 0; i < json_array_size(found); i++) {
        json_t *identity = json_array_get(found, i);
        Model *model = scoring_load_model(service, study, json_get_text(identity, "id"), error);
        if (!model)
            return NULL;
        selection->models[selection->n++] =
            (Selected){model, json_incref(identity), merit_brief(json_object_get(model->about, "merit")),
                       g_strdup(json_get_text(identity, "state"))};
        json_object_del(identity, "state");
    }
    cache_put(service->selections, key, selection, now);
    return g_steal_pointer(&selection);
}

static bool check_selection(const Selection *selection, const Access *access, const char *reference, GError **error)
{
    if (!reference)
        return selection->n > 0 ||
               fail(error, ERROR_INVALID,
                    "this study has no active model; train one and activate it, or name one in ?model=");
    if (selection->n == 0)
        return fail(error, ERROR_NOT_FOUND, "this study has no model \"%s\"", reference);
    const char *state = selection->models[0].state;
    if (access->role == ROLE_SUBMITTER && !g_str_equal(state, "active"))
        return fail(error, ERROR_FORBIDDEN, "the role submitter may use only active models");
    return !g_str_equal(state, "retired") ||
           fail(error, ERROR_CONFLICT, "the model \"%s\" is retired; activate it to use it again", reference);
}

typedef struct {
    const Selected *selected;
    const GPtrArray *specimens;
    json_t **results;
} Run;

static json_t *score_specimen(const Selected *selected, const GPtrArray *specimen, GError **error)
{
    json_t *outcome = model_score(selected->model, specimen, error);
    if (!outcome)
        return NULL;
    json_t *result = json_pack("{sn ss so}", "id", "subject", specimen_subject(specimen), "samples",
                               specimen_sample_names(specimen));
    for (SampleField field = FIELD_LABEL; field < N_FIELDS; field++)
        if (specimen_field(specimen, field))
            json_object_set_new(result, sample_field_names[field], json_text(specimen_field(specimen, field)));
    json_object_set(result, "model", selected->identity);
    json_object_update_new(result, outcome);
    json_object_set(result, "merit", selected->merit);
    if (json_object_size(selected->merit) == 0)
        json_append_flag(json_object_get(result, "flags"), "no-merit",
                         "this model has not been measured on subjects that it never saw");
    if (!g_str_equal(selected->state, "active"))
        json_append_flag(json_object_get(result, "flags"), "candidate-model", "this model has not been activated");
    return result;
}

static bool score_some(void *context, size_t task, GError **error)
{
    const Run *run = context;
    for (size_t i = task * SPECIMENS_A_TASK; i < MIN((task + 1) * SPECIMENS_A_TASK, run->specimens->len); i++) {
        run->results[i] = score_specimen(run->selected, run->specimens->pdata[i], error);
        if (!run->results[i])
            return false;
    }
    return true;
}

static bool run_model(const Selected *selected, const Batch *batch, const GPtrArray *specimens, json_t *results,
                      GError **error)
{
    g_autofree json_t **scored = g_new0(json_t *, specimens->len);
    bool fits = model_accepts(selected->model, batch, error) &&
                parallel_for((specimens->len + SPECIMENS_A_TASK - 1) / SPECIMENS_A_TASK, score_some,
                             &(Run){selected, specimens, scored}, error);
    for (size_t i = 0; i < specimens->len; i++) {
        if (fits)
            json_array_append(results, scored[i]);
        json_decref(scored[i]);
    }
    return fits;
}

static json_t *run_models(const Selection *selection, const Batch *batch, const GPtrArray *specimens, GError **error)
{
    g_autoptr(json_t) results = json_array();
    g_autoptr(json_t) skipped = json_array();
    g_autoptr(GString) reasons = g_string_new(NULL);
    for (const Selected *selected = selection->models; selected < selection->models + selection->n; selected++) {
        g_autoptr(GError) reason = NULL;
        if (run_model(selected, batch, specimens, results, &reason))
            continue;
        g_string_append_printf(reasons, " Model %s: %s.", json_get_text(selected->identity, "name"), reason->message);
        if (g_str_equal(model_modality(selected->model), batch->modality))
            json_array_append_new(
                skipped, json_pack("{sO so}", "model", selected->identity, "detail", json_text(reason->message)));
    }
    if (json_array_size(results) == 0)
        return fail_null(error, ERROR_AXIS, "no model matches this upload.%s", reasons->str);
    return json_pack("{sO sO sO}", "results", results, "skipped", skipped, "warnings", batch->warnings);
}

/* The upload's fields, with the `value` that the models froze, where they agree on one. */
static json_t *reading_options(const Selection *selection, const Upload *upload)
{
    const char *expected = NULL;
    for (const Selected *selected = selection->models; selected < selection->models + selection->n; selected++) {
        const char *frozen = json_get_text(json_object_get(selected->model->about, "declared"), "value");
        if (frozen && expected && !declarations_agree(frozen, expected))
            return json_incref((json_t *)upload->options);
        expected = frozen ? frozen : expected;
    }
    json_t *options = json_pack("{ss*}", "expected_value", expected);
    json_object_update(options, (json_t *)upload->options);
    return options;
}

json_t *scoring_run(Service *service, const Access *access, const Upload *upload, const char *reference, GError **error)
{
    g_autoptr(Selection) selection = select_models(service, access->actor.study, reference, error);
    g_autoptr(json_t) options = selection ? reading_options(selection, upload) : NULL;
    g_autoptr(Batch) batch = selection ? upload_read(&(Upload){upload->modality, upload->files, options}, error) : NULL;
    g_autoptr(GPtrArray) specimens = batch && batch_check(batch, error) ? specimens_group(batch->samples, error) : NULL;
    if (!specimens || !check_selection(selection, access, reference, error))
        return NULL;
    while (sem_wait(&service->computing) != 0)
        continue;
    g_autoptr(json_t) reply = run_models(selection, batch, specimens, error);
    sem_post(&service->computing);
    return reply && results_create(service->store, access->actor, upload, batch, json_object_get(reply, "results"),
                                   error)
               ? g_steal_pointer(&reply)
               : NULL;
}
