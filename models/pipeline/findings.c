#include "models/pipeline/findings.h"

#include "models/numerics/neighbours.h"
#include "models/stats/hypothesis.h"
#include "models/stats/merit.h"

#include <math.h>

enum { MOST_TABULATED_FEATURES = 200, MOST_LISTED_CANDIDATES = 2000, BEST_CANDIDATES = 100 };

/* Each subject's mean of the values, over its members that have the label, are kept and are not NaN. */
static GArray *subject_means(const Cohort *cohort, const double *values, int label, const bool *keep)
{
    g_autofree double *sums = g_new0(double, cohort->n);
    g_autofree double *counts = g_new0(double, cohort->n);
    for (size_t i = 0; i < cohort->n; i++)
        if (cohort->members[i].label == label && (!keep || keep[i]) && !isnan(values[i])) {
            sums[cohort->members[i].subject] += values[i];
            counts[cohort->members[i].subject]++;
        }
    GArray *means = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t s = 0; s < cohort->n; s++) {
        if (counts[s] > 0) {
            double mean = sums[s] / counts[s];
            g_array_append_val(means, mean);
        }
    }
    return means;
}

static Group group_of(const GArray *values)
{
    return (Group){(const void *)values->data, values->len};
}

static json_t *compare(const GArray *a, const GArray *b, const char *name_a, const char *name_b)
{
    return json_pack("{s{so so} so so}", "groups", name_a, group_describe(group_of(a)), name_b,
                     group_describe(group_of(b)), "t_test",
                     verdict_describe(student_t_test(group_of(a), group_of(b)), "t"), "mann_whitney",
                     verdict_describe(mann_whitney_test(group_of(a), group_of(b)), "u"));
}

static json_t *compare_classes(const Cohort *cohort, const double *values, const char *const *classes)
{
    g_autoptr(GArray) positives = subject_means(cohort, values, 1, NULL);
    g_autoptr(GArray) negatives = subject_means(cohort, values, 0, NULL);
    return compare(positives, negatives, classes[1], classes[0]);
}

json_t *findings_group_means(const Cohort *features, const char *const *classes)
{
    const Layout *layout = features->layout;
    if (!layout->names || layout->width > MOST_TABULATED_FEATURES)
        return NULL;
    g_autoptr(Matrix) means = cohort_member_means(features);
    g_autoptr(Matrix) columns = matrix_transpose(means);
    json_t *table = json_array();
    for (size_t j = 0; j < layout->width; j++) {
        json_t *entry = json_pack("{so}", "feature", json_text(layout->names[j]));
        json_object_update_new(entry, compare_classes(features, matrix_row(columns, j), classes));
        json_array_append_new(table, entry);
    }
    return table;
}

json_t *findings_class_means(const Cohort *cohort, const char *const *classes)
{
    json_t *means = json_object();
    for (int label = 0; classes[label]; label++) {
        g_autoptr(Cohort) members = cohort_of_class(cohort, label);
        g_autoptr(Matrix) mean = cohort_mean(members);
        json_object_set_new(means, classes[label], layout_values_to_json(cohort->layout, mean->data));
    }
    json_t *findings = layout_to_json(cohort->layout);
    json_object_set_new(findings, "means", means);
    return findings;
}

static double *mean_scores(const Predictions *predictions)
{
    double *scores = g_new(double, predictions->cohort->n);
    for (size_t i = 0; i < predictions->cohort->n; i++)
        scores[i] = predictions_mean(predictions->scores, i);
    return scores;
}

json_t *findings_scores(const Predictions *predictions, const char *const *classes)
{
    g_autofree double *scores = mean_scores(predictions);
    return compare_classes(predictions->cohort, scores, classes);
}

static json_t *correlate(const Cohort *cohort, const double *scores, const double *numbers, int label)
{
    g_autofree bool *both = g_new(bool, cohort->n);
    for (size_t i = 0; i < cohort->n; i++)
        both[i] = !isnan(scores[i]) && !isnan(numbers[i]);
    g_autoptr(GArray) x = subject_means(cohort, numbers, label, both);
    g_autoptr(GArray) y = subject_means(cohort, scores, label, both);
    return json_pack("{so so}", "n", json_count(x->len), "pearson",
                     verdict_describe(pearson_test(group_of(x).values, group_of(y).values, x->len), "r"));
}

static json_t *compare_levels(const Cohort *cohort, const double *scores, const Levels *levels, int label)
{
    g_autofree bool *first = levels_mask(levels, cohort, 0);
    g_autofree bool *second = levels_mask(levels, cohort, 1);
    g_autoptr(GArray) a = subject_means(cohort, scores, label, first);
    g_autoptr(GArray) b = subject_means(cohort, scores, label, second);
    return compare(a, b, levels->names[0], levels->names[1]);
}

json_t *findings_score_against(const Predictions *predictions, const Levels *levels, const char *const *classes)
{
    if (!levels->numbers && levels->n != 2)
        return NULL;
    g_autofree double *scores = mean_scores(predictions);
    json_t *within = json_object();
    for (int label = 1; label >= 0; label--) {
        json_t *tests =
            levels->numbers ? correlate(predictions->cohort, scores, levels->numbers, label) : json_object();
        if (levels->n == 2)
            json_object_update_new(tests, compare_levels(predictions->cohort, scores, levels, label));
        json_object_set_new(within, classes[label], tests);
    }
    return json_pack("{ss so}", "covariate", levels->covariate, "within", within);
}

/* Of a large search, those that a fold chose, and the best of the rest. */
static bool *mark_listed(const Recipe *recipe, const Validation *validation)
{
    const Trial *trials = validation->final->trials;
    g_autofree double *weakness = g_new(double, recipe->n_candidates);
    bool *listed = g_new(bool, recipe->n_candidates);
    for (size_t c = 0; c < recipe->n_candidates; c++) {
        listed[c] = recipe->n_candidates <= MOST_LISTED_CANDIDATES || validation->chosen[c] > 0 ||
                    c == validation->final->candidate;
        weakness[c] =
            (isnan(trials[c].grade) ? 0 : -1e6 * trials[c].grade) +
            (isnan(trials[c].davies_bouldin) ? (isnan(trials[c].grade) ? INFINITY : 0) : trials[c].davies_bouldin);
    }
    size_t best[BEST_CANDIDATES];
    for (size_t k = lowest_of(weakness, recipe->n_candidates, BEST_CANDIDATES, best); k-- > 0;)
        listed[best[k]] = true;
    return listed;
}

json_t *findings_search(const Recipe *recipe, const Validation *validation)
{
    const Trial *trials = validation->final->trials;
    if (!trials)
        return NULL;
    g_autofree bool *listed = mark_listed(recipe, validation);
    json_t *candidates = json_array();
    for (size_t c = 0; c < recipe->n_candidates; c++)
        if (listed[c])
            json_array_append_new(
                candidates,
                json_pack("{so so so so* so}", "values", recipe_describe_candidate(recipe, c),
                          cohort_regresses(validation->predictions->cohort) ? "inner_r_squared" : "inner_auc",
                          json_figure(trials[c].grade), "inner_loss", json_figure(trials[c].loss), "davies_bouldin",
                          isnan(trials[c].davies_bouldin) ? NULL : json_figure(trials[c].davies_bouldin),
                          "folds_that_chose_it", json_count(validation->chosen[c])));
    return json_pack("{so so so}", "chosen", recipe_describe_candidate(recipe, validation->final->candidate),
                     "n_candidates", json_count(recipe->n_candidates), "candidates", candidates);
}

static json_t *count_biotypes(const Layout *layout)
{
    json_t *counts = json_object();
    for (size_t j = 0; j < layout->width; j++)
        json_increment(counts, *layout->biotypes[j] ? layout->biotypes[j] : "unknown");
    return counts;
}

json_t *findings_selection(const GPtrArray *stages, const Validation *validation)
{
    const Stage *selector = chain_last_selector(stages);
    if (!selector)
        return json_object();
    const Layout *offered = selector->in;
    const Layout *chosen = selector->out;
    double folds = (double)validation->folds;
    json_t *selected = json_array();
    for (size_t j = 0; j < chosen->width; j++) {
        json_t *entry = layout_describe_feature(chosen, j);
        json_object_set_new(entry, "share_of_folds",
                            json_figure((double)json_get_count(validation->features, chosen->names[j]) / folds));
        json_array_append_new(selected, entry);
    }
    json_t *biotypes = offered->biotypes && chosen->biotypes ? json_pack("{so so}", "offered", count_biotypes(offered),
                                                                         "selected", count_biotypes(chosen))
                                                             : NULL;
    return json_pack("{so so*}", "selected", selected, "biotypes", biotypes);
}

json_t *findings_comparison(const Recipe *recipe, const Validation *validation, const char *const *classes)
{
    static const char *const figures[] = {
        "auc", "accuracy", "balanced_accuracy", "sensitivity", "specificity", "ppv", "f1",
        "mcc", "r",        "r_squared",         "rmse",        "mae"};
    const Part *learner = recipe_learner(recipe);
    json_t *table = validation->rivals->len > 0 ? json_array() : NULL;
    for (size_t option = 0; option < validation->rivals->len; option++) {
        size_t wins = 0;
        for (size_t c = 0; c < recipe->n_candidates; c++)
            wins += part_setting(learner, c).option == option ? validation->chosen[c] : 0;
        g_autoptr(json_t) merit = merit_describe(validation->rivals->pdata[option], NULL, classes);
        json_t *row = json_pack("{ss so}", "learner", g_array_index(learner->options, Option, option).method->name,
                                "folds_that_chose_it", json_count(wins));
        for (size_t f = 0; f < G_N_ELEMENTS(figures); f++)
            json_object_set(row, figures[f], json_object_get(merit, figures[f]));
        json_array_append_new(table, row);
    }
    return table;
}

void findings_add_subjects(const json_t *findings, json_t *subjects)
{
    const json_t *specimens = json_object_get(findings, "samples");
    for (size_t i = 0; i < json_array_size(specimens); i++)
        json_object_set_new(subjects, json_get_text(json_array_get(specimens, i), "subject"), json_true());
}
