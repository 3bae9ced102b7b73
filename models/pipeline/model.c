#include "models/pipeline/model.h"

#include "models/numerics/resample.h"
#include "models/pipeline/missing.h"

#include <math.h>

enum { MOST_LISTED_FEATURES = 1000 };

Model *model_new(GPtrArray *stages, Calibration calibration, json_t *about)
{
    Model *model = g_atomic_rc_box_new(Model);
    *model = (Model){.stages = stages, .calibration = calibration, .about = about};
    missing_mark_needs(model);
    return model;
}

Model *model_ref(Model *model)
{
    return g_atomic_rc_box_acquire(model);
}

static void model_clear(void *data)
{
    Model *model = data;
    g_ptr_array_unref(model->stages);
    matrix_free(model->usually_missing);
    g_free(model->used);
    g_free(model->decisive);
    json_decref(model->about);
}

void model_unref(Model *model)
{
    if (model)
        g_atomic_rc_box_release_full(model, model_clear);
}

const char *model_modality(const Model *model)
{
    return json_get_text(json_object_get(model->about, "recipe"), "modality");
}

/* The stage that picks the points, if nothing but the averaging of replicates comes before it. A new sample is put
 * straight onto that stage's output, and skips it. */
static const Stage *leading_resampler(const Model *model)
{
    const Stage *const *stage = (const Stage *const *)model->stages->pdata;
    while ((*stage)->method->regroup && (*stage)->in == (*stage)->out)
        stage++;
    return (*stage)->method->resamples ? *stage : NULL;
}

static const Layout *training_layout(const Model *model)
{
    return ((const Stage *)model->stages->pdata[0])->in;
}

const Layout *model_needs(const Model *model)
{
    const Stage *resampler = leading_resampler(model);
    return resampler ? resampler->out : training_layout(model);
}

json_t *model_features(const Model *model)
{
    const Layout *needs = model_needs(model);
    g_autoptr(json_t) names = needs->names ? json_array() : NULL;
    for (size_t j = 0; names && j < needs->width; j++)
        if (!model->used || model->used[j])
            json_array_append_new(names, json_string(needs->names[j]));
    return json_array_size(names) <= MOST_LISTED_FEATURES ? g_steal_pointer(&names) : NULL;
}

json_t *model_card(const Model *model)
{
    json_t *about = model->about;
    json_t *classes = json_object_get(about, "classes");
    json_t *needs = layout_summarise(model_needs(model));
    json_object_set_new(needs, "features", model_features(model));
    json_t *card = json_pack("{ss sO sO so sO sO}", "modality", model_modality(model), "recipe",
                             json_object_get(about, "recipe"), "classes", classes, "needs", needs, "declared",
                             json_object_get(about, "declared"), "merit", json_object_get(about, "merit"));
    if (json_array_size(classes) == 1) {
        json_object_set(card, "target", json_array_get(classes, 0));
        json_object_del(card, "classes");
    }
    if (json_array_size(classes) == 2)
        json_object_update_new(card, json_pack("{sO sO s{sf so}}", "positive", json_array_get(classes, 1), "negative",
                                               json_array_get(classes, 0), "threshold", "probability", 0.5, "score",
                                               json_figure(calibration_boundary(model->calibration))));
    return card;
}

bool model_accepts(const Model *model, const Batch *batch, GError **error)
{
    if (!g_str_equal(model_modality(model), batch->modality))
        return fail(error, ERROR_INVALID, "it takes the modality %s", model_modality(model));
    bool are_logs = ((const Sample *)batch->samples->pdata[0])->layout->scale == SCALE_LOG;
    for (size_t s = 0; are_logs && training_layout(model)->scale == SCALE_UNSTATED && s < model->stages->len; s++)
        if (((const Stage *)model->stages->pdata[s])->out->scale == SCALE_LOG)
            return fail(error, ERROR_INVALID, "it takes logarithms itself, but the `scale` is log");
    g_autoptr(json_t) frozen = json_copy(json_object_get(model->about, "declared"));
    return declarations_merge(frozen, batch->declared, error);
}

/* A feature of a panel may have been read as a covariate: for its name, or because its cell holds text. */
static bool take_covariates(const Model *model, const Sample *sample, double *row, GError **error)
{
    const Layout *needs = model_needs(model);
    for (size_t j = 0; json_object_size(sample->covariates) > 0 && needs->names && j < needs->width; j++) {
        const json_t *value =
            isnan(row[j]) && (!model->used || model->used[j]) ? sample_covariate(sample, needs->names[j]) : NULL;
        if (json_is_string(value))
            return fail(error, ERROR_INVALID, "sample %s has \"%.40s\" for %s, which is not a number",
                        sample_name(sample), json_string_value(value), needs->names[j]);
        row[j] = value ? json_number_value(value) : row[j];
    }
    return true;
}

static Matrix *align_replicates(const Model *model, const GPtrArray *specimen, json_t *flags, GError **error)
{
    const Layout *needs = model_needs(model);
    g_autoptr(Matrix) rows = matrix_new(specimen->len, needs->width);
    for (size_t r = 0; r < specimen->len; r++) {
        const Sample *sample = specimen->pdata[r];
        g_autoptr(Resampler) resampler = resampler_new(sample->layout, needs, training_layout(model), error);
        if (!resampler)
            return fail_null_within(error, "sample %s: ", sample_name(sample));
        resample_row(resampler, sample->values->data, matrix_row(rows, r));
        if (!take_covariates(model, sample, matrix_row(rows, r), error))
            return NULL;
        if (resampler_interpolates(resampler))
            json_append_flag(flags, "interpolated", "sample %s was interpolated onto the model's grid",
                             sample_name(sample));
    }
    return g_steal_pointer(&rows);
}

json_t *model_describe_scores(const Model *model, const double *scores, const double *probabilities)
{
    const json_t *classes = json_object_get(model->about, "classes");
    double reach =
        json_get_number(json_object_get(json_object_get(model->about, "merit"), "prediction_interval"), "reach");
    if (json_array_size(classes) == 1)
        return json_pack("{so so s{so so}}", "score", json_figure(*scores), "prediction", json_figure(*scores),
                         "interval", "low", json_figure(*scores - reach), "high", json_figure(*scores + reach));
    if (json_array_size(classes) == 2)
        return json_pack("{so so}", "score", json_figure(*scores), "probability", json_figure(*probabilities));
    json_t *described = json_pack("{s{} s{}}", "scores", "probabilities");
    for (size_t c = 0; c < json_array_size(classes); c++) {
        const char *name = json_string_value(json_array_get(classes, c));
        json_object_set_new(json_object_get(described, "scores"), name, json_figure(scores[c]));
        json_object_set_new(json_object_get(described, "probabilities"), name, json_figure(probabilities[c]));
    }
    return described;
}

static json_t *indeterminate(json_t *flags, json_t *details)
{
    return json_pack("{sn sn ss sO sO}", "score", "probability", "call", "indeterminate", "flags", flags, "details",
                     details);
}

/* Takes the refusal. A model that fills no gaps cannot vouch for a sample that has one. */
static json_t *refuse(GError *refusal, json_t *flags, json_t *details, GError **error)
{
    if (!json_has_flag(flags, FLAG_MISSING)) {
        g_propagate_error(error, refusal);
        return NULL;
    }
    json_array_clear(flags);
    json_append_flag(flags, FLAG_TOO_MUCH_MISSING, "%s", refusal->message);
    g_error_free(refusal);
    return indeterminate(flags, details);
}

/* Gives the votes by class, and says which class has the most. */
static void name_votes(const json_t *classes, json_t *details)
{
    const json_t *votes = json_object_get(details, DETAIL_VOTES);
    json_t *named = votes ? json_object() : NULL;
    size_t leader = 0;
    for (size_t c = 0; c < json_array_size(votes); c++) {
        json_object_set(named, json_string_value(json_array_get(classes, c)), json_array_get(votes, c));
        leader = json_number_value(json_array_get(votes, c)) >= json_number_value(json_array_get(votes, leader))
                     ? c
                     : leader;
    }
    if (named)
        json_object_update_new(details, json_pack("{so ss+}", DETAIL_VOTES, named, "stratum",
                                                  json_string_value(json_array_get(classes, leader)), "-like"));
}

json_t *model_score(const Model *model, const GPtrArray *specimen, GError **error)
{
    g_autoptr(json_t) flags = json_array();
    g_autoptr(json_t) details = json_pack("{so}", "replicates", json_count(specimen->len));
    if (specimen->len > 1 && !specimen_field(specimen, FIELD_SPECIMEN) && !specimen_field(specimen, FIELD_VISIT))
        json_append_flag(
            flags, "replicates-assumed",
            "%u samples of this subject were merged as replicates; a `visit` or `specimen` keeps them apart",
            specimen->len);
    g_autoptr(Matrix) rows = align_replicates(model, specimen, flags, error);
    if (!rows)
        return NULL;
    if (!missing_check(model, rows, flags))
        return indeterminate(flags, details);
    g_autoptr(GPtrArray) stages = g_ptr_array_sized_new(model->stages->len);
    g_ptr_array_extend(stages, model->stages, NULL, NULL);
    g_ptr_array_remove(stages, (Stage *)leading_resampler(model));
    const json_t *classes = json_object_get(model->about, "classes");
    size_t width = scores_for(json_array_size(classes));
    g_autofree double *scores = g_new0(double, width);
    g_autofree double *probabilities = g_new0(double, width);
    g_autoptr(GError) refusal = NULL;
    GData *notes = NULL;
    bool scored =
        stages_score((const Stage *const *)stages->pdata, stages->len, &(Member){.specimen = specimen, .rows = rows},
                     (Remarks){flags, details, &notes}, scores, &refusal);
    g_datalist_clear(&notes);
    if (!scored)
        return refuse(g_steal_pointer(&refusal), flags, details, error);
    name_votes(classes, details);
    if (json_has_flag(flags, FLAG_UNLIKE_TRAINING) || json_has_flag(flags, FLAG_TOO_MUCH_MISSING) ||
        json_has_flag(flags, FLAG_TOO_FEW_KERNELS))
        return indeterminate(flags, details);
    calibration_apply(model->calibration, scores, width, probabilities);
    size_t called = json_array_size(classes) > 1 ? (size_t)call_from(probabilities, width) : 0;
    json_t *result = json_pack("{so so sO sO sO}", "score", json_figure(scores[called % width]), "probability",
                               json_figure(probabilities[called % width]), "call", json_array_get(classes, called),
                               "flags", flags, "details", details);
    json_object_update_new(result, model_describe_scores(model, scores, probabilities));
    if (json_array_size(classes) == 1)
        json_object_update_new(result, json_pack("{sn sn}", "probability", "call"));
    return result;
}
