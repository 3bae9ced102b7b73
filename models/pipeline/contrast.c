#include "models/pipeline/contrast.h"

#include "models/pipeline/covariates.h"
#include "models/pipeline/grouping.h"
#include "models/stats/contingency.h"

#include <math.h>

static json_t *post_hoc(Contrast contrast, const Group *groups)
{
    size_t k = contrast.cohort->n_classes;
    json_t *tests = json_array();
    g_autofree double *p = g_new0(double, k *k);
    for (size_t a = 0; a < k; a++)
        for (size_t b = a + 1; b < k; b++) {
            Verdict verdict = mann_whitney_test(groups[a], groups[b]);
            p[json_array_size(tests)] = verdict.p;
            json_t *test = json_pack("{s[ss]}", "between", contrast.names[a], contrast.names[b]);
            json_object_update_new(test, verdict_describe(verdict, "u"));
            json_array_append_new(tests, test);
        }
    g_autofree double *q = benjamini_hochberg(p, json_array_size(tests));
    for (size_t t = 0; t < json_array_size(tests); t++)
        json_object_set_new(json_array_get(tests, t), "q", json_figure(q[t]));
    return tests;
}

static json_t *test_differences(Contrast contrast, const double *values)
{
    g_autofree double *differences = g_new(double, contrast.cohort->n);
    size_t n = 0;
    for (size_t i = 0; i < contrast.cohort->n; i++)
        if (contrast.cohort->members[i].label == 0 && contrast.partners[i])
            n += !isnan(differences[n] = values[i] - values[contrast.partners[i] - 1]);
    Group paired = {differences, n};
    return json_pack("{so so so}", "n_pairs", json_count(n), "paired_t_test",
                     verdict_describe(paired_t_test(paired), "t"), "wilcoxon",
                     verdict_describe(wilcoxon_test(paired), "w"));
}

static void add_numbers(Contrast contrast, const double *values, json_t *row)
{
    const Cohort *cohort = contrast.cohort;
    g_autofree double *sorted = g_new(double, cohort->n);
    g_autofree Group *groups = g_new0(Group, cohort->n_classes);
    json_t *summaries = json_object();
    for (size_t g = 0, n = 0; g < cohort->n_classes; g++) {
        size_t first = n;
        for (size_t i = 0; i < cohort->n; i++)
            if (cohort->members[i].label == (int)g && !isnan(values[i]))
                sorted[n++] = values[i];
        groups[g] = (Group){sorted + first, n - first};
        json_object_set_new(summaries, contrast.names[g], group_describe(groups[g]));
    }
    json_object_set_new(row, "groups", summaries);
    if (cohort->n_classes == 2)
        json_object_update_new(
            row, json_pack("{so so}", "t_test", verdict_describe(student_t_test(groups[0], groups[1]), "t"),
                           "mann_whitney", verdict_describe(mann_whitney_test(groups[0], groups[1]), "u")));
    if (cohort->n_classes > 2)
        json_object_update_new(row, json_pack("{so so}", "kruskal_wallis",
                                              verdict_describe(kruskal_wallis_test(groups, cohort->n_classes), "h"),
                                              "post_hoc", post_hoc(contrast, groups)));
    if (contrast.partners)
        json_object_update_new(row, test_differences(contrast, values));
}

static void add_counts(Contrast contrast, const Levels *levels, json_t *row)
{
    const Cohort *cohort = contrast.cohort;
    g_autoptr(Matrix) counts = matrix_new(cohort->n_classes, levels->n);
    g_autoptr(Matrix) pairs = matrix_new(levels->n, levels->n);
    for (size_t i = 0; i < cohort->n; i++) {
        size_t level = levels->of_member[i];
        size_t partner = contrast.partners && cohort->members[i].label == 0 ? contrast.partners[i] : 0;
        if (level != NO_LEVEL)
            matrix_row(counts, (size_t)cohort->members[i].label)[level]++;
        if (level != NO_LEVEL && partner && levels->of_member[partner - 1] != NO_LEVEL)
            matrix_row(pairs, level)[levels->of_member[partner - 1]]++;
    }
    json_t *table = json_object();
    for (size_t g = 0; g < counts->rows; g++) {
        json_t *of_group = json_object();
        for (size_t level = 0; level < levels->n; level++)
            json_object_set_new(of_group, levels->names[level], json_count((size_t)matrix_row(counts, g)[level]));
        json_object_set_new(table, contrast.names[g], of_group);
    }
    bool simulated = false;
    double p = fisher_exact_test(counts, contrast.draws, random_seeded(1), &simulated);
    json_object_update_new(row, json_pack("{so so s{so sb}}", "counts", table, "chi_square",
                                          verdict_describe(chi_square_test(counts), "chi_square"), "fisher", "p",
                                          json_figure(p), "simulated", simulated));
    if (contrast.partners)
        json_object_set_new(row, "mcnemar_bowker", verdict_describe(bowker_test(pairs), "chi_square"));
}

json_t *contrast_variable(Contrast contrast, const char *variable, GError **error)
{
    g_autoptr(GError) as_levels = NULL;
    g_autoptr(GError) as_numbers = NULL;
    g_autoptr(Levels) levels = levels_new(contrast.cohort, variable, NULL, &as_levels);
    g_autofree double *values = variable_values(contrast.cohort, variable, &as_numbers);
    if (!levels && !values)
        return fail_null(error, ERROR_INVALID, "%s; %s", as_numbers->message, as_levels->message);
    json_t *row = json_pack("{ss}", "variable", variable);
    if (values)
        add_numbers(contrast, values, row);
    if (levels && !levels->cut)
        add_counts(contrast, levels, row);
    return row;
}

/* Such as a name or a date, which must not reach findings that outlive a subject. */
static bool tells_members_apart(const Cohort *cohort, const char *covariate)
{
    g_autoptr(Levels) levels = levels_new(cohort, covariate, NULL, NULL);
    size_t present = 0;
    for (size_t i = 0; levels && i < cohort->n; i++)
        present += levels->of_member[i] != NO_LEVEL;
    return levels && !levels->numbers && 2 * levels->n > present;
}

json_t *contrast_covariates(Contrast contrast, size_t most)
{
    g_autoptr(json_t) names = covariate_names(contrast.cohort);
    json_t *table = json_array();
    for (size_t c = 0; c < json_array_size(names) && json_array_size(table) < most; c++) {
        const char *name = json_string_value(json_array_get(names, c));
        json_t *row = tells_members_apart(contrast.cohort, name) ? NULL : contrast_variable(contrast, name, NULL);
        if (row)
            json_array_append_new(table, row);
    }
    return table;
}
