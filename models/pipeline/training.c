#include "models/pipeline/training.h"

#include "models/base/digest.h"
#include "models/base/limits.h"
#include "models/pipeline/apparent.h"
#include "models/pipeline/checks.h"
#include "models/pipeline/contrast.h"
#include "models/pipeline/controls.h"
#include "models/pipeline/domain_limits.h"
#include "models/pipeline/drift.h"
#include "models/pipeline/explanation.h"
#include "models/pipeline/findings.h"
#include "models/pipeline/missing.h"
#include "models/pipeline/review.h"
#include "models/pipeline/subgroups.h"
#include "models/stats/curves.h"

#include <math.h>

const Param training_params[] = {
    {"name", PARAM_TEXT, "Training under a name again makes its next version.", .required = true},
    {"dataset", PARAM_TEXT, .help = "The id of the dataset to train on. A declared model needs none."},
    {"recipe", PARAM_ANY, "It is a name from GET /v1/recipes, or a recipe object.", .required = true},
    {"recalibrates", PARAM_TEXT, .help = "The id of a staging model whose order of events is kept."},
    {"set", PARAM_OBJECT, .help = "Overrides single parameters, as in {\"pca.components\": 3}."},
    CLASS_PARAMS,
    OUTCOME_PARAMS,
    {"threshold", PARAM_ANY, .help = "A probability, \"youden\", {\"sensitivity\": S} or {\"specificity\": S}."},
    {"coverage", PARAM_NUMBER, "How often the conformal set is to hold the true class.", "0.9", .low = 0.5,
     .high = 0.999},
    SEED_PARAM,
    {"validation", PARAM_OBJECT, .help = "Overrides the recipe's validation."},
    {"subgroups", PARAM_LIST, .help = "Covariates, or {\"covariate\", \"cuts\"}, to report the merit by."},
    {0},
};

static const char *const *classes_of(const Training *training)
{
    return (const char *const *)training->design->classes;
}

static bool check_class_sizes(const Training *training, GError **error)
{
    const Plan *plan = training->plan;
    size_t needed = MAX(plan->scheme == SCHEME_K_FOLD ? plan->folds : 0, FEWEST_TRAINING_SUBJECTS + 1);
    for (int label = 0; classes_of(training)[label]; label++) {
        size_t subjects = cohort_count_subjects(training->design->cohort, label, NULL);
        if (subjects < needed)
            return fail(error, ERROR_INVALID,
                        "too few subjects for the folds: \"%s\" has %zu, and this validation needs %zu in each class%s",
                        classes_of(training)[label], subjects, needed,
                        subjects > FEWEST_TRAINING_SUBJECTS ? "; lower `validation.folds`"
                        : json_array_size(training->design->warnings)
                            ? "; only first visits count unless `visits` is all"
                            : "");
    }
    return true;
}

static bool check_splits(const Training *training, GError **error)
{
    const Plan *plan = training->plan;
    const Cohort *cohort = training->design->cohort;
    for (size_t repeat = 0; repeat < plan->repeats; repeat++) {
        g_autoptr(Split) split = validation_split(plan, cohort, repeat, random_seeded(training->seed));
        int label = 0;
        size_t fewest = split_fewest_training(split, cohort, &label);
        if (fewest < FEWEST_TRAINING_SUBJECTS)
            return fail(error, ERROR_INVALID,
                        "too few subjects for the folds: one would train on %zu of \"%s\", and %d are needed; %s",
                        fewest, classes_of(training)[label], FEWEST_TRAINING_SUBJECTS,
                        plan->group_by ? "that class lies in too few of the groups of `group_by`" : "hold fewer out");
    }
    return true;
}

/* About what share of the cohort the smallest fit gets. */
static double smallest_share(const Training *training)
{
    const Plan *plan = training->plan;
    double groups = (double)cohort_count_groups(training->design->cohort);
    double held = plan->scheme == SCHEME_HOLD_OUT
                      ? plan->test_fraction
                      : 1 / (plan->scheme == SCHEME_K_FOLD ? fmin((double)plan->folds, groups) : groups);
    bool refits = plan->nested_calibration || (training->recipe->n_candidates > 1 && plan->search == SEARCH_NESTED);
    return (1 - held) * (refits ? 1 - 1 / (double)plan->inner_folds : 1);
}

/* A ranked search tries the steps' settings and the learner's one after the other. */
static bool check_search(const Training *training, GError **error)
{
    size_t tried = training->recipe->n_candidates /
                   (training->plan->search == SEARCH_RANKED ? recipe_learner(training->recipe)->settings->len : 1);
    return tried <= LIMIT_CANDIDATES ||
           fail(error, ERROR_INVALID, "the searches combine to more than %zu candidates", LIMIT_CANDIDATES);
}

Training *training_new(const Batch *dataset, const json_t *request, GError **error)
{
    g_autoptr(Training) training = g_new0(Training, 1);
    training->dataset = dataset;
    training->seed = json_get_count(request, "seed");
    training->request = json_incref((json_t *)request);
    training->recipe =
        recipe_parse_for(dataset->modality, json_object_get(request, "recipe"), json_object_get(request, "set"), error);
    if (!training->recipe)
        return NULL;
    const json_t *fields = training->recipe->fields;
    if (!g_str_equal(json_get_text(fields, "modality"), dataset->modality))
        return fail_null(error, ERROR_INVALID, "the recipe is for the modality %s, but the dataset's is %s",
                         json_get_text(fields, "modality"), dataset->modality);
    training->plan = plan_parse(json_object_get(fields, "validation"), json_object_get(request, "validation"),
                                json_object_get(request, "threshold"), error);
    training->design = training->plan && check_search(training, error)
                           ? design_new(dataset, request, training->plan->group_by, error)
                           : NULL;
    if (!training->design || !check_class_sizes(training, error) || !check_splits(training, error) ||
        !recipe_check(training->recipe, training->design->cohort, smallest_share(training), training->design->warnings,
                      error))
        return NULL;
    if (training->design->cohort->n_classes != 2 && json_array_size(json_object_get(request, "subgroups")) > 0)
        return fail_null(error, ERROR_INVALID, "`subgroups` are for models of two classes");
    if (training->design->cohort->n_classes != 2 && json_object_get(request, "threshold"))
        return fail_null(error, ERROR_INVALID, "a `threshold` is for models of two classes");
    training->subgroups = subgroups_parse(training->design->cohort, json_object_get(request, "subgroups"), error);
    return training->subgroups ? g_steal_pointer(&training) : NULL;
}

void training_free(Training *training)
{
    if (!training)
        return;
    json_decref(training->request);
    recipe_free(training->recipe);
    plan_free(training->plan);
    design_free(training->design);
    g_clear_pointer(&training->subgroups, g_ptr_array_unref);
    g_free(training);
}

static json_t *list_warnings(const Training *training, const json_t *merit)
{
    const Plan *plan = training->plan;
    const Cohort *cohort = training->design->cohort;
    json_t *warnings = json_copy(training->design->warnings);
    if (cohort_regresses(cohort) && !(json_get_number(json_object_get(merit, "r_squared"), "low") > 0))
        json_append_text(warnings, "the interval of R squared includes 0, so the model may be no better than the mean");
    if (!cohort_regresses(cohort) && !(json_get_number(json_object_get(merit, "auc"), "low") > 0.5))
        json_append_text(warnings, "the AUC's interval includes 0.5, so the model may be no better than chance");
    check_labels(training->design, warnings);
    bool targets_a_model =
        cohort_regresses(cohort) && json_object_get(training->dataset->lineage, "model") &&
        g_strv_contains((const char *const[]){"probability", "stage", NULL}, classes_of(training)[0]);
    if (json_get_flag(training->dataset->lineage, "model_labelled") || targets_a_model)
        json_append_text(warnings,
                         "the dataset is model-labelled, so the merit shows only how well that model was copied");
    if (plan->scheme == SCHEME_LEAVE_ONE_OUT)
        json_append_text(warnings, "leave-one-out understates the AUC where the signal is weak; k-fold does not");
    if (plan->scheme == SCHEME_K_FOLD && plan->group_by && cohort_count_groups(cohort) < plan->folds)
        json_append_text(warnings, "`%s` has only %zu groups, so each was held out in turn", plan->group_by,
                         cohort_count_groups(cohort));
    const json_t *counts = json_object_get(merit, "confusion");
    for (int label = 0; cohort->n_classes == 2 && label < 2; label++)
        if (json_get_count(counts, label ? "tp" : "tn") == 0)
            json_append_text(warnings, "in validation, no subject of \"%s\" was called that",
                             classes_of(training)[label]);
    return warnings;
}

/* A quantile of n subjects reaches no further than n / (n + 1). */
static void check_promises(const Training *training, const json_t *card, json_t *warnings)
{
    const json_t *floors = json_object_get(json_object_get(card, "conformal"), "floors");
    for (size_t c = 0; c < json_array_size(floors); c++)
        if (json_number_value(json_array_get(floors, c)) == 0)
            json_append_text(
                warnings,
                "too few subjects of \"%s\" were held out for the `coverage`, so it is in every conformal set",
                classes_of(training)[c]);
    ThresholdRule rule = training->plan->threshold;
    const json_t *counts = json_object_get(json_object_get(card, "merit"), "confusion");
    double subjects = rule.kind == RULE_SENSITIVITY   ? json_get_number(counts, "tp") + json_get_number(counts, "fn")
                      : rule.kind == RULE_SPECIFICITY ? json_get_number(counts, "tn") + json_get_number(counts, "fp")
                                                      : NAN;
    if (rule.value > subjects / (subjects + 1) + 1e-9)
        json_append_text(warnings, "%.0f subjects cannot place the `threshold` for %g; expect %.3f in new ones",
                         subjects, rule.value, subjects / (subjects + 1));
}

static json_t *describe_decision(const Training *training, const Predictions *predictions, Calibration calibration)
{
    const Cohort *cohort = predictions->cohort;
    json_t *decision = json_object();
    g_autoptr(Matrix) scores = matrix_copy(predictions->scores);
    size_t n = 0;
    for (size_t cell = 0; cell < scores->rows * scores->cols; cell++)
        n += !isnan(scores->data[n] = scores->data[cell]);
    if (predictions->width == 1)
        json_object_set_new(decision, "scores", drift_reference(scores->data, n, MIN(n, cohort->n)));
    if (cohort_regresses(cohort))
        return decision;
    double coverage = json_get_number(training->request, "coverage");
    json_t *floors = json_array();
    for (int label = 0; label < (int)cohort->n_classes; label++)
        json_array_append_new(floors, json_real(conformal_floor(predictions, calibration, label, coverage)));
    json_object_set_new(decision, "conformal", json_pack("{sf so}", "coverage", coverage, "floors", floors));
    if (cohort->n_classes > 2)
        return decision;
    g_autofree double *zeros = g_new0(double, cohort->n);
    g_autoptr(Ranking) everyone = ranking_new(cohort, zeros, NULL);
    json_object_update_new(
        decision, json_pack("{sf so}", "prevalence", everyone->totals[1] / (everyone->totals[0] + everyone->totals[1]),
                            "threshold", threshold_describe(training->plan->threshold, calibration.threshold)));
    return decision;
}

static Model *assemble_model(const Training *training, GPtrArray *fixed, const Validation *validation)
{
    const Predictions *predictions = validation->predictions;
    json_t *merit = merit_describe(predictions, NULL, classes_of(training));
    json_object_set_new(merit, "permutation_p", json_figure(validation_permutation_p(validation)));
    curves_add(predictions, classes_of(training), merit);
    json_t *recipe = recipe_to_json(training->recipe, validation->final->candidate);
    json_object_set(recipe, "validation", training->plan->fields);
    g_ptr_array_extend_and_steal(fixed, g_steal_pointer(&validation->final->stages));
    Calibration calibration = cohort_regresses(predictions->cohort) ? calibration_none() : calibration_fit(predictions);
    calibration.threshold = threshold_choose(predictions, calibration, training->plan->threshold);
    Model *model = model_new(
        g_ptr_array_ref(fixed), calibration,
        json_pack("{so so so sO so so}", "recipe", recipe, "layout", layout_to_json(training->dataset->layout),
                  "classes", json_texts(training->design->classes), "declared", training->dataset->declared, "merit",
                  merit, "decision", describe_decision(training, predictions, calibration)));
    missing_note_training(model, training->design->cohort);
    return model;
}

/* What a model needs to judge and explain new samples. `prepared` has been through the first `fixed` stages. */
static bool learn_guards(Model *model, const Validation *validation, const Cohort *prepared, size_t fixed,
                         const Review *review, GError **error)
{
    size_t from = model->legible < fixed ? 0 : fixed;
    g_autoptr(Cohort) legible =
        model->legible + 1 == model->stages->len
            ? cohort_select(validation->final->features, NULL)
            : chain_apply(model->stages, (Span){from, model->legible - from}, from ? prepared : review->input, error);
    if (!legible)
        return false;
    explanation_learn(model, legible);
    return domain_learn(model, validation, review, error);
}

/* Of the values, and of who shares a subject, a group and an outcome. */
static json_t *digest_cohort(const Cohort *cohort)
{
    Hasher *hasher = hasher_new();
    for (const Member *member = cohort->members; member < cohort->members + cohort->n; member++) {
        const double facts[] = {(double)member->subject, (double)member->group, member->label, member->target,
                                (double)member->rows->rows};
        hasher_add(hasher, facts, sizeof facts);
        hasher_add(hasher, member->rows->data, matrix_bytes(member->rows));
    }
    return digest_to_json(hasher_finish(hasher));
}

static json_t *write_card(const Training *training, const Model *model, const Cohort *prepared, json_t *apparent)
{
    json_t *card = model_card(model);
    json_t *warnings = list_warnings(training, json_object_get(card, "merit"));
    if (training->design->cohort->layout->names)
        check_disguises(prepared, warnings);
    check_promises(training, card, warnings);
    json_object_update_new(
        card, json_pack("{so sO sO so s{so} ss so*}", "seed", json_count(training->seed), "cohort",
                        training->design->summary, "apparent", apparent, "warnings", warnings, "digests", "cohort",
                        digest_cohort(training->design->cohort), "software", "assayd " ASSAYD_VERSION, "searched",
                        training->recipe->n_candidates > 1 ? recipe_to_json(training->recipe, EVERY_CANDIDATE) : NULL));
    return card;
}

static void add_finding(json_t *findings, const char *name, json_t *finding)
{
    if (finding)
        json_object_set_new(findings, name, finding);
}

static void describe_covariates(const Training *training, const Predictions *predictions, json_t *findings)
{
    json_t *subgroups =
        subgroups_describe(predictions, training->subgroups, classes_of(training), random_seeded(training->seed));
    json_t *against = json_array();
    g_autoptr(GPtrArray) covariates = levels_of_all(predictions->cohort);
    for (size_t i = 0; i < covariates->len; i++)
        json_array_append_new(against, findings_score_against(predictions, covariates->pdata[i], classes_of(training)));
    add_finding(findings, "subgroups", subgroups);
    add_finding(findings, "score_against_covariates", against);
}

static json_t *gather_findings(const Training *training, const Model *model, const Validation *validation)
{
    json_t *findings = json_object();
    const Cohort *prepared = validation->predictions->cohort;
    if (prepared->layout->n_axes > 0)
        add_finding(findings, "class_means", findings_class_means(prepared, classes_of(training)));
    json_object_update_new(findings, findings_selection(model->stages, validation));
    add_finding(findings, "comparison", findings_comparison(training->recipe, validation, classes_of(training)));
    add_finding(findings, "search", findings_search(training->recipe, validation));
    add_finding(findings, cohort_regresses(prepared) ? "permutation_r_squared" : "permutation_aucs",
                json_figures(validation->null_aucs->data, validation->null_aucs->cols));
    if (validation->learning)
        add_finding(findings, "learning_curve", learning_describe(validation->learning, validation->predictions));
    if (!cohort_regresses(prepared) && cohort_count_subjects(prepared, -1, NULL) == prepared->n)
        add_finding(findings, "characteristics",
                    contrast_covariates((Contrast){training->design->cohort, classes_of(training), NULL, BRIEF_DRAWS},
                                        BRIEF_COVARIATES));
    if (prepared->n_classes != 2)
        return findings;
    add_finding(findings, "group_means", findings_group_means(validation->final->features, classes_of(training)));
    add_finding(findings, "scores", findings_scores(validation->predictions, classes_of(training)));
    describe_covariates(training, validation->predictions, findings);
    return findings;
}

static json_t *describe_members(const Model *model, const Predictions *predictions)
{
    json_t *members = json_array();
    g_autoptr(Matrix) means = matrix_new(2, predictions->width);
    for (size_t i = 0; i < predictions->cohort->n; i++) {
        for (size_t c = 0; c < means->cols; c++) {
            matrix_row(means, 0)[c] = predictions_mean(predictions->scores, i * means->cols + c);
            matrix_row(means, 1)[c] = predictions_mean(predictions->probabilities, i * means->cols + c);
        }
        json_t *member = model_describe_scores(model, matrix_row(means, 0), matrix_row(means, 1));
        const Member *own = &predictions->cohort->members[i];
        if (cohort_regresses(predictions->cohort))
            json_object_set_new(member, "target", json_real(own->target));
        else
            json_object_set(member, "class",
                            json_array_get(json_object_get(model->about, "classes"), (size_t)own->label));
        json_array_append_new(members, member);
    }
    return members;
}

Trained *training_run(const Training *training, Progress progress, GError **error)
{
    Random random = random_seeded(training->seed);
    Problem problem = {training->recipe, training->plan, recipe_count_fixed(training->recipe)};
    g_autoptr(GPtrArray) stages = chain_new();
    g_autoptr(Cohort) prepared =
        chain_fit(stages, training->recipe, (Span){0, problem.first}, 0, training->design->cohort, random, error);
    g_autoptr(Validation) validation = prepared ? validation_run(&problem, prepared, random, progress, error) : NULL;
    if (!validation)
        return NULL;
    g_autoptr(json_t) apparent = apparent_describe(&problem, prepared, validation->final, classes_of(training),
                                                   random_stream(random, "apparent", 0), error);
    if (!apparent)
        return NULL;
    g_autoptr(Trained) trained = g_new0(Trained, 1);
    trained->model = assemble_model(training, stages, validation);
    trained->findings = gather_findings(training, trained->model, validation);
    trained->members = describe_members(trained->model, validation->predictions);
    Review review = {training->design->cohort, NULL, trained->findings,
                     trained->members,         NULL, training->design->classes};
    if (!learn_guards(trained->model, validation, prepared, problem.first, &review, error))
        return NULL;
    trained->card = write_card(training, trained->model, prepared, apparent);
    size_t first = chain_first_reviewed(stages, problem.first);
    review.input = first ? prepared : review.input;
    review.warnings = json_object_get(trained->card, "warnings");
    if (!chain_review(trained->model->stages, first, review, error))
        return NULL;
    add_finding(trained->findings, "controls",
                controls_chart(trained->model, training->design->specimens, review.warnings));
    trained->strata =
        strata_find(trained->model, training->dataset, training->design, trained->members, trained->findings);
    return g_steal_pointer(&trained);
}

void trained_free(Trained *trained)
{
    if (!trained)
        return;
    model_unref(trained->model);
    json_decref(trained->card);
    json_decref(trained->findings);
    json_decref(trained->members);
    strata_clear(&trained->strata);
    g_free(trained);
}
