#include "models/pipeline/strata.h"

#include "models/base/parallel.h"
#include "models/pipeline/contrast.h"
#include "models/pipeline/grouping.h"
#include "models/pipeline/outcome.h"
#include "models/stats/contingency.h"

void strata_clear(Strata *strata)
{
    g_clear_pointer(&strata->design, design_free);
    g_clear_pointer(&strata->members, json_decref);
}

static Design *gather(const Batch *dataset, const Design *trained)
{
    g_autoptr(json_t) request = json_pack("{ss sO*}", "by", "label", "exclude", trained->excluded);
    const json_t *left_out = json_object_get(trained->summary, "labels_left_out");
    g_autoptr(Design) design = json_object_size(left_out) > 0 ? design_of_groups(dataset, request, false, NULL) : NULL;
    if (!design)
        return NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < trained->cohort->n; i++)
        g_hash_table_add(seen, (char *)specimen_subject(trained->cohort->members[i].specimen));
    g_autofree bool *keep = g_new(bool, design->cohort->n);
    for (size_t i = 0; i < design->cohort->n; i++)
        keep[i] = !g_hash_table_contains(seen, specimen_subject(design->cohort->members[i].specimen));
    cohort_retain(design->cohort, keep);
    return g_steal_pointer(&design);
}

typedef struct {
    const Model *model;
    const Strata *strata;
} Scoring;

static bool score_member(void *context, size_t index, GError **error UNUSED)
{
    const Scoring *scoring = context;
    const Design *design = scoring->strata->design;
    const Member *member = &design->cohort->members[index];
    json_t *found = json_array_get(scoring->strata->members, index);
    g_autoptr(GError) refusal = NULL;
    g_autoptr(json_t) result = model_score(scoring->model, member->specimen, PLAIN_SCORE, &refusal);
    json_object_update_new(found, json_pack("{ss ss ss*}", "label", design->classes[member->label], "call",
                                            CALL_INDETERMINATE, "refusal", refusal ? refusal->message : NULL));
    json_object_update(found, result);
    json_object_update(found, json_object_get(result, "details"));
    json_object_del(found, "details");
    return true;
}

/* The members of one label in groups by a finding, of which `names` lists the values, against each covariate. */
static json_t *against_covariates(const Strata *strata, int label, const char *finding, const json_t *names)
{
    const Cohort *all = strata->design->cohort;
    g_autoptr(Cohort) cohort = cohort_select(all, NULL);
    g_auto(GStrv) texts = g_new0(char *, json_array_size(names) + 1);
    cohort->n = 0;
    cohort->n_classes = json_array_size(names);
    for (size_t g = 0; g < cohort->n_classes; g++) {
        texts[g] = covariate_text(json_array_get(names, g));
        for (size_t i = 0; i < all->n; i++)
            if (all->members[i].label == label &&
                json_equal(json_object_get(json_array_get(strata->members, i), finding), json_array_get(names, g))) {
                cohort->members[cohort->n] = all->members[i];
                cohort->members[cohort->n++].label = (int)g;
            }
    }
    return contrast_covariates((Contrast){cohort, (const char *const *)texts, NULL, BRIEF_DRAWS}, BRIEF_COVARIATES);
}

static json_t *describe_label(const Model *model, const Strata *strata, int label, size_t stages)
{
    g_autoptr(json_t) calls = json_object();
    size_t subjects = 0;
    for (size_t i = 0; i < strata->design->cohort->n; i++)
        if (strata->design->cohort->members[i].label == label) {
            json_increment(calls, json_get_text(json_array_get(strata->members, i), "call"));
            subjects++;
        }
    if (subjects == 0)
        return NULL;
    g_autoptr(json_t) numbers = json_array();
    for (size_t stage = 0; stage < stages; stage++)
        json_array_append_new(numbers, json_count(stage));
    return json_pack("{so sO so so*}", "n_subjects", json_count(subjects), "calls", calls, "calls_against_covariates",
                     against_covariates(strata, label, "call", json_object_get(model->about, "classes")),
                     "stages_against_covariates", stages ? against_covariates(strata, label, "stage", numbers) : NULL);
}

/* Appends a row of counts for each class that has staged members. */
static void count_stages(const Design *design, const json_t *members, Matrix *counts, json_t *by_label)
{
    for (int label = 0; design->classes[label]; label++) {
        double *row = matrix_row(counts, counts->rows);
        bool any = false;
        for (size_t i = 0; i < design->cohort->n; i++) {
            const json_t *stage = json_object_get(json_array_get(members, i), "stage");
            bool counted = stage && design->cohort->members[i].label == label;
            row[json_integer_value(stage)] += counted;
            any |= counted;
        }
        json_t *listed = any ? json_array() : NULL;
        for (size_t stage = 0; any && stage < counts->cols; stage++)
            json_array_append_new(listed, json_count((size_t)row[stage]));
        counts->rows += json_object_set_new(by_label, design->classes[label], listed) == 0;
    }
}

Strata strata_find(const Model *model, const Batch *dataset, const Design *design, const json_t *trained,
                   json_t *findings)
{
    Strata strata = {gather(dataset, design), NULL};
    size_t stages = json_array_size(json_object_get(json_array_get(trained, 0), "stage_probabilities"));
    if (strata.design) {
        strata.members = json_objects(strata.design->cohort->n);
        parallel_for(strata.design->cohort->n, score_member, &(Scoring){model, &strata}, NULL);
        json_t *labels = json_object();
        for (int label = 0; strata.design->classes[label]; label++)
            json_object_set_new(labels, strata.design->classes[label], describe_label(model, &strata, label, stages));
        json_object_set_new(findings, "left_out", labels);
    }
    if (stages == 0)
        return strata;
    g_autoptr(Matrix) counts =
        matrix_new(design->cohort->n_classes + (strata.design ? strata.design->cohort->n_classes : 0) + 1, stages);
    json_t *by_label = json_object();
    counts->rows = 0;
    count_stages(design, trained, counts, by_label);
    if (strata.design)
        count_stages(strata.design, strata.members, counts, by_label);
    json_object_set_new(findings, "stages",
                        json_pack("{so so}", "counts", by_label, "chi_square",
                                  verdict_describe(chi_square_test(counts), "chi_square")));
    return strata;
}
