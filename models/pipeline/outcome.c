#include "models/pipeline/outcome.h"

#include "models/numerics/resample.h"
#include "models/pipeline/domain.h"
#include "models/pipeline/explanation.h"
#include "models/pipeline/missing.h"
#include "models/stats/decision.h"

#include <math.h>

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
        g_autoptr(Resampler) resampler = resampler_new(sample->layout, needs, model_training_layout(model), error);
        if (!resampler)
            return fail_null_within(error, "sample %s: ", sample_name(sample));
        resample_row(resampler, sample->values->data, matrix_row(rows, r));
        if (!take_covariates(model, sample, matrix_row(rows, r), error))
            return NULL;
        if (sample->quantity == QUANTITY_CONVERTED)
            json_append_flag(flags, "from-transmittance", "sample %s was turned from transmittance into absorbance",
                             sample_name(sample));
        if (resampler_interpolates(resampler))
            json_append_flag(flags, FLAG_INTERPOLATED, "sample %s was interpolated onto the model's grid",
                             sample_name(sample));
    }
    return g_steal_pointer(&rows);
}

static json_t *indeterminate(json_t *flags, json_t *details)
{
    return json_pack("{sn sn ss sO sO}", "score", "probability", "call", CALL_INDETERMINATE, "flags", flags, "details",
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

static bool cannot_vouch(const json_t *flags)
{
    static const char *const fatal[] = {FLAG_UNLIKE_TRAINING, FLAG_TOO_MUCH_MISSING, FLAG_TOO_FEW_KERNELS, FLAG_CLIPPED,
                                        FLAG_REPLICATES_DISAGREE};
    for (size_t f = 0; f < G_N_ELEMENTS(fatal); f++)
        if (json_has_flag(flags, fatal[f]))
            return true;
    return false;
}

/* What goes into each stage. The rows are on the model's needs already, so they pass its leading resampler by. */
static GPtrArray *trace_inputs(const Model *model, Member member, Remarks remarks, GError **error)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_full(model->stages->len, (GDestroyNotify)matrix_free);
    g_ptr_array_add(inputs, matrix_copy(member.rows));
    for (size_t s = 0; s + 1 < model->stages->len; s++) {
        member.rows = s + 1 == model->entry ? matrix_copy(member.rows)
                                            : stage_apply(model->stages->pdata[s], &member, remarks, error);
        if (!member.rows)
            return NULL;
        g_ptr_array_add(inputs, (Matrix *)member.rows);
    }
    return g_steal_pointer(&inputs);
}

static json_t *conformal_set(const Model *model, const double *probabilities, size_t called)
{
    const json_t *conformal = json_object_get(json_object_get(model->about, "decision"), "conformal");
    const json_t *floors = json_object_get(conformal, "floors");
    const json_t *classes = json_object_get(model->about, "classes");
    size_t n = json_array_size(classes);
    if (json_array_size(floors) != n)
        return NULL;
    json_t *set = json_array();
    for (size_t c = 0; c < n; c++)
        if ((n > 2 ? probabilities[c]
             : c   ? *probabilities
                   : 1 - *probabilities) >= json_number_value(json_array_get(floors, c)))
            json_array_append(set, json_array_get(classes, c));
    return json_pack("{sO* so sb}", "coverage", json_object_get(conformal, "coverage"), "set", set, "ambiguous",
                     json_array_size(set) != 1 || !json_lists(set, json_array_get(classes, called)));
}

static void assume_prevalence(const Model *model, double wanted, json_t *result)
{
    double assumed = model_prevalence(model);
    double prevalence = isnan(wanted) ? assumed : wanted;
    const double own[] = {json_get_number(result, "probability"), model->calibration.threshold};
    double moved[2];
    for (size_t i = 0; i < 2; i++)
        moved[i] = isnan(wanted) ? own[i] : probability_at_prevalence(own[i], assumed, wanted);
    json_object_update_new(result, json_pack("{so sO so so}", "probability", json_figure(moved[0]), "positive",
                                             json_array_get(json_object_get(model->about, "classes"), 1), "threshold",
                                             json_figure(moved[1]), "prevalence", json_figure(prevalence)));
}

/* Returns which of the scores decided. */
static size_t describe_call(const Model *model, const double *scores, double prevalence, json_t *result)
{
    const json_t *classes = json_object_get(model->about, "classes");
    size_t width = scores_for(json_array_size(classes));
    g_autofree double *probabilities = g_new0(double, width);
    calibration_apply(model->calibration, scores, width, probabilities);
    json_object_update_new(result, model_describe_scores(model, scores, probabilities));
    if (json_array_size(classes) == 1) {
        json_object_set_new(result, "call", json_null());
        return 0;
    }
    size_t called = (size_t)call_from(probabilities, width, model->calibration.threshold);
    json_object_update_new(result, json_pack("{so so sO so*}", "score", json_figure(scores[called % width]),
                                             "probability", json_figure(probabilities[called % width]), "call",
                                             json_array_get(classes, called), "conformal",
                                             conformal_set(model, probabilities, called)));
    if (width == 1)
        assume_prevalence(model, prevalence, result);
    return called % width;
}

static json_t *score_rows(const Model *model, const Member *member, Wishes wishes, Remarks remarks, GError **error)
{
    if (!domain_check_input(model, member, remarks, error))
        return NULL;
    bool stranger = cannot_vouch(remarks.flags); /* the steps may have more to say of it, or fail on it */
    g_autoptr(GPtrArray) inputs = trace_inputs(model, *member, remarks, stranger ? NULL : error);
    if (stranger)
        return indeterminate(remarks.flags, remarks.details);
    size_t last = model->stages->len - 1;
    Member features = {.specimen = member->specimen, .rows = inputs ? inputs->pdata[last] : NULL};
    const json_t *classes = json_object_get(model->about, "classes");
    g_autofree double *scores = g_new0(double, scores_for(json_array_size(classes)));
    if (!inputs ||
        !stages_score((const Stage *const *)model->stages->pdata + last, 1, &features, remarks, scores, error))
        return NULL;
    name_votes(classes, remarks.details);
    if (!cannot_vouch(remarks.flags))
        domain_check_features(model, &features, remarks);
    json_t *result = indeterminate(remarks.flags, remarks.details);
    if (cannot_vouch(remarks.flags))
        return result;
    size_t deciding = describe_call(model, scores, wishes.prevalence, result);
    if (wishes.explanation)
        json_object_set_new(remarks.details, "explanation",
                            explanation_describe(model, member->specimen, inputs, deciding, scores[deciding]));
    return result;
}

json_t *model_score(const Model *model, const GPtrArray *specimen, Wishes wishes, GError **error)
{
    g_autoptr(json_t) flags = json_array();
    g_autoptr(json_t) details = json_pack("{so}", "replicates", json_count(specimen->len));
    if (specimen->len > 1 && !specimen_field(specimen, FIELD_SPECIMEN) && !specimen_field(specimen, FIELD_VISIT))
        json_append_flag(
            flags, "replicates-assumed",
            "%u samples of this subject were merged as replicates; a `visit` or `specimen` keeps them apart",
            specimen->len);
    if (json_object_get(model->subjects, specimen_subject(specimen)))
        json_append_flag(flags, FLAG_TRAINING_SUBJECT,
                         "the model was trained on a subject with this id, so its merit does not hold here");
    g_autoptr(Matrix) rows = align_replicates(model, specimen, flags, error);
    if (!rows)
        return NULL;
    if (!missing_check(model, rows, flags))
        return indeterminate(flags, details);
    GError *refusal = NULL;
    GData *notes = NULL;
    json_t *result = score_rows(model, &(Member){.specimen = specimen, .rows = rows}, wishes,
                                (Remarks){flags, details, &notes}, &refusal);
    g_datalist_clear(&notes);
    return result ? result : refuse(refusal, flags, details, error);
}
