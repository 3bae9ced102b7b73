#include "models/pipeline/evaluation.h"

#include "models/base/parallel.h"
#include "models/pipeline/checks.h"
#include "models/pipeline/controls.h"
#include "models/pipeline/domain.h"
#include "models/pipeline/drift.h"
#include "models/pipeline/labels.h"
#include "models/pipeline/outcome.h"
#include "models/pipeline/subgroups.h"
#include "models/stats/confusion.h"
#include "models/stats/curves.h"
#include "models/stats/distributions.h"
#include "models/stats/merit.h"

const Param evaluation_params[] = {
    {"model", PARAM_TEXT, "It is the id of the model.", .required = true},
    {"dataset", PARAM_TEXT, "It is the id of a labelled dataset that the model never saw.", .required = true},
    {"compare", PARAM_TEXT, .help = "The id of another model, to compare with on the same subjects."},
    CLASS_PARAMS,
    OUTCOME_PARAMS,
    {0},
};

static json_t *labels_of(const char *class_name)
{
    g_auto(GStrv) labels = labels_of_class(class_name);
    return json_texts(labels);
}

static const char *class_of(const Model *model, size_t index)
{
    return json_string_value(json_array_get(json_object_get(model->about, "classes"), index));
}

/* The request, with the model's own labels or target where it gives none. */
static json_t *complete(const Model *model, const json_t *request)
{
    const json_t *classes = json_object_get(model->about, "classes");
    json_t *fields = json_copy((json_t *)request);
    json_t *labels = json_array();
    for (size_t c = 0; c < json_array_size(classes); c++)
        json_array_append_new(labels, labels_of(class_of(model, c)));
    if (json_array_size(classes) == 1)
        json_object_update_missing_new(fields, json_pack("{sO}", "target", json_array_get(classes, 0)));
    else if (!json_object_get(fields, "positive"))
        json_object_update_missing_new(fields, json_array_size(classes) > 2
                                                   ? json_pack("{sO}", "classes", labels)
                                                   : json_pack("{sO sO}", "negative", json_array_get(labels, 0),
                                                               "positive", json_array_get(labels, 1)));
    json_decref(labels);
    return fields;
}

static bool check_model(const Model *model, const Design *design, GError **error)
{
    const Cohort *cohort = design->cohort;
    size_t classes = json_array_size(json_object_get(model->about, "classes"));
    if (classes != cohort->n_classes)
        return fail(error, ERROR_INVALID,
                    "the model has %zu classes, a target counting as one, but the request has %zu", classes,
                    cohort->n_classes);
    for (size_t own = 0; own < classes; own++)
        for (size_t asked = 0; asked < classes; asked++)
            if (own != asked && classes_overlap(class_of(model, own), design->classes[asked]))
                return fail(error, ERROR_INVALID,
                            "the request puts \"%s\" where the model has \"%s\"; keep the model's order",
                            design->classes[asked], class_of(model, asked));
    g_autoptr(json_t) shared = json_object();
    for (size_t i = 0; i < cohort->n; i++)
        if (json_object_get(model->subjects, specimen_subject(cohort->members[i].specimen)))
            json_increment(shared, specimen_subject(cohort->members[i].specimen));
    return json_object_size(shared) == 0 ||
           fail(error, ERROR_INVALID,
                "the model was trained on %zu of these subjects, such as %s; leave them out with `exclude`, or if "
                "they are other people, give them other ids",
                json_object_size(shared), json_object_iter_key(json_object_iter(shared)));
}

Evaluation *evaluation_new(const Model *model, const Model *rival, const Batch *dataset, const json_t *request,
                           GError **error)
{
    if (!model_accepts(model, dataset, error) || (rival && !model_accepts(rival, dataset, error)))
        return fail_null_within(error, "a model does not fit the dataset: ");
    g_autoptr(json_t) fields = complete(model, request);
    g_autoptr(Evaluation) evaluation = g_new0(Evaluation, 1);
    *evaluation = (Evaluation){.model = model, .rival = rival, .design = design_new(dataset, fields, NULL, error)};
    if (!evaluation->design || !check_model(model, evaluation->design, error))
        return NULL;
    if (rival && !check_model(rival, evaluation->design, error))
        return fail_null_within(error, "compare: ");
    if (rival &&
        (evaluation->design->cohort->n_classes != 2 || !classes_overlap(class_of(rival, 1), class_of(model, 1))))
        return fail_null(error, ERROR_INVALID, "`compare` needs two models of two classes that detect the same one");
    return g_steal_pointer(&evaluation);
}

void evaluation_free(Evaluation *evaluation)
{
    if (!evaluation)
        return;
    design_free(evaluation->design);
    json_decref(evaluation->card);
    json_decref(evaluation->findings);
    json_decref(evaluation->members);
    g_free(evaluation);
}

typedef struct {
    const Model *model;
    Predictions *predictions;
    json_t *outcomes;
} Trial;

static void record(const Trial *trial, size_t member, const json_t *outcome)
{
    const Predictions *predictions = trial->predictions;
    const json_t *classes = json_object_get(trial->model->about, "classes");
    double *scores = predictions->scores->data + member * predictions->width;
    *scores = json_get_number(outcome, "score");
    for (size_t c = 0; predictions->width > 1 && c < predictions->width; c++)
        scores[c] = json_get_number(json_object_get(outcome, "scores"), json_string_value(json_array_get(classes, c)));
}

static bool score_member(void *context, size_t index, GError **error)
{
    const Trial *trial = context;
    const Member *member = &trial->predictions->cohort->members[index];
    g_autoptr(json_t) outcome = model_score(trial->model, member->specimen, PLAIN_SCORE, error);
    if (!outcome)
        return false;
    if (json_has_flag(json_object_get(outcome, "flags"), FLAG_TRAINING_SUBJECT))
        return fail(error, ERROR_INVALID,
                    "the model was trained on a measurement of subject %s, as in sample %s, under whatever id; leave "
                    "that subject out with `exclude`",
                    specimen_subject(member->specimen), member_name(member));
    record(trial, index, outcome);
    json_object_update(json_array_get(trial->outcomes, index), outcome);
    return true;
}

static Predictions *predict(const Model *model, const Cohort *cohort, json_t *outcomes, GError **error)
{
    g_autoptr(Predictions) predictions = predictions_new(cohort, 1);
    predictions->widening = 1;
    predictions->calls = matrix_new(1, cohort->n);
    if (!parallel_for(cohort->n, score_member, &(Trial){model, predictions, outcomes}, error))
        return NULL;
    predictions_calibrate(predictions, 0, NULL, model->calibration);
    return g_steal_pointer(&predictions);
}

/* By DeLong's test, on the specimens that both models score. */
static json_t *compare(const Predictions *own, const Predictions *rival)
{
    const Cohort *cohort = own->cohort;
    g_autofree bool *both = g_new(bool, cohort->n);
    for (size_t i = 0; i < cohort->n; i++)
        both[i] = !isnan(own->scores->data[i]) && !isnan(rival->scores->data[i]);
    g_autoptr(Ranking) first = ranking_new(cohort, own->scores->data, both);
    g_autoptr(Ranking) second = ranking_new(cohort, rival->scores->data, both);
    double gap = ranking_auc(first, NULL) - ranking_auc(second, NULL);
    double error = sqrt(ranking_auc_difference_variance(first, second));
    double z = gap == 0 && error == 0 ? 0 : gap / error;
    return json_pack("{so so so so so so}", "n_subjects",
                     json_count((size_t)round(first->totals[0] + first->totals[1])), "auc",
                     json_figure(ranking_auc(first, NULL)), "other_auc", json_figure(ranking_auc(second, NULL)),
                     "auc_difference", estimate_describe(gap, gap - Z_95 * error, gap + Z_95 * error), "z",
                     json_figure(z), "p", json_figure(normal_two_sided(z)));
}

/* Whether the conformal set holds the true class, or the prediction interval the target. */
static bool covers(const Model *model, const Member *member, const json_t *outcome)
{
    const json_t *interval = json_object_get(outcome, "interval");
    return json_lists(json_object_get(json_object_get(outcome, "conformal"), "set"),
                      json_array_get(json_object_get(model->about, "classes"), member->label)) ||
           (member->target >= json_get_number(interval, "low") && member->target <= json_get_number(interval, "high"));
}

/* Also says of each member what it truly is. */
static json_t *describe_coverage(const Evaluation *evaluation)
{
    const Design *design = evaluation->design;
    g_autofree double *visits = g_new0(double, design->cohort->n);
    for (size_t i = 0; i < design->cohort->n; i++)
        visits[design->cohort->members[i].subject]++;
    double covered = 0;
    double counted = 0;
    for (size_t i = 0; i < design->cohort->n; i++) {
        const Member *member = &design->cohort->members[i];
        json_t *outcome = json_array_get(evaluation->members, i);
        counted +=
            (json_object_get(outcome, "conformal") || json_object_get(outcome, "interval")) / visits[member->subject];
        covered += covers(evaluation->model, member, outcome) / visits[member->subject];
        json_object_del(outcome, "details");
        json_object_update_new(outcome, cohort_regresses(design->cohort)
                                            ? json_pack("{sf}", "target", member->target)
                                            : json_pack("{ss}", "class", design->classes[member->label]));
    }
    return counted > 0 ? proportion_describe(covered, counted) : NULL;
}

static json_t *list_warnings(const Evaluation *evaluation, const json_t *drift)
{
    json_t *warnings = json_copy(evaluation->design->warnings);
    check_labels(evaluation->design, warnings);
    if (json_get_count(drift, "n_indeterminate") > 0)
        json_append_text(warnings, "%zu of %zu specimens are indeterminate, and take no part in the merit",
                         json_get_count(drift, "n_indeterminate"), evaluation->design->cohort->n);
    bool trained = json_object_size(json_object_get(evaluation->model->about, "merit")) > 0;
    if (trained && json_object_size(evaluation->model->subjects) == 0)
        json_append_text(warnings,
                         "an imported model knows no subject ids, so only you can tell that these are new people");
    if (trained && !evaluation->model->arrays[TRAINING_MARKS])
        json_append_text(warnings, "this model cannot recognise its training measurements under other ids");
    if (json_get_flag(drift, "drifted"))
        json_append_text(warnings, "this cohort differs from the training data; `drift` says how");
    return warnings;
}

bool evaluation_run(Evaluation *evaluation, GError **error)
{
    const Design *design = evaluation->design;
    const char *const *classes = (const char *const *)design->classes;
    evaluation->members = json_objects(design->cohort->n);
    g_autoptr(Predictions) predictions = predict(evaluation->model, design->cohort, evaluation->members, error);
    g_autoptr(json_t) others = json_objects(design->cohort->n);
    g_autoptr(Predictions) rival =
        predictions && evaluation->rival ? predict(evaluation->rival, design->cohort, others, error) : NULL;
    if (!predictions || (evaluation->rival && !rival))
        return predictions && fail_within(error, "compare: ");
    json_t *drift = drift_describe(evaluation->model, evaluation->members);
    bool any = json_get_count(drift, "n_indeterminate") < design->cohort->n;
    json_t *merit = any ? merit_describe(predictions, NULL, classes) : json_object();
    if (any)
        curves_add(predictions, classes, merit);
    json_object_del(merit, "prediction_interval");
    json_t *warnings = list_warnings(evaluation, drift);
    json_t *coverage = describe_coverage(evaluation);
    const json_t *conformal = json_object_get(json_object_get(evaluation->model->about, "decision"), "conformal");
    if (json_get_number(coverage, "high") < json_get_number(conformal, "coverage"))
        json_append_text(warnings, "the conformal sets hold the true class less often here than the model states");
    evaluation->findings = json_pack(
        "{so* so*}", "controls", controls_chart(evaluation->model, design->specimens, warnings), "subgroups",
        any && design->cohort->n_classes == 2 ? subgroups_describe(predictions, NULL, classes, random_seeded(1))
                                              : NULL);
    evaluation->card =
        json_pack("{sO sO so so* so* so so}", "cohort", design->summary, "n_indeterminate",
                  json_object_get(drift, "n_indeterminate"), "merit", merit, "coverage", coverage, "comparison",
                  rival ? compare(predictions, rival) : NULL, "drift", drift, "warnings", warnings);
    return true;
}
