/* The cohort table: each covariate by group, with its tests. */
#include "models/analyses/analysis.h"
#include "models/pipeline/contrast.h"
#include "models/pipeline/grouping.h"
#include "models/stats/splits.h"

enum { MOST_COVARIATES = 100, FISHER_DRAWS = 99999 };

static const Param params[] = {
    ANALYSIS_PARAMS,
    GROUPING_PARAMS,
    {"variables", PARAM_TEXTS,
     .help = "Covariates, features, or ratios such as \"tau/Ab_42\". By default, the covariates."},
    {"pairs", PARAM_TEXT, .help = "For two groups: `subject`, or the covariate that partners share, such as `match`."},
    {0},
};

static size_t *find_partners(const Cohort *cohort, const char *pairs, GError **error)
{
    if (cohort->n_classes != 2)
        return fail_null(error, ERROR_INVALID, "`pairs` needs two groups, not %zu; name them in `groups`",
                         cohort->n_classes);
    g_autofree size_t *partners = g_new0(size_t, cohort->n);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t found = 0;
    for (size_t i = 0; i < cohort->n; i++) {
        g_autoptr(json_t) value = specimen_value(cohort->members[i].specimen, pairs);
        if (!value)
            continue;
        char *key = covariate_text(value);
        size_t other = GPOINTER_TO_SIZE(g_hash_table_lookup(seen, key));
        g_hash_table_insert(seen, key, GSIZE_TO_POINTER(i + 1));
        if (other && (partners[other - 1] || cohort->members[other - 1].label == cohort->members[i].label))
            return fail_null(error, ERROR_INVALID,
                             "sample %s shares its `%s` with another of its group, so that makes no pairs",
                             member_name(&cohort->members[i]), pairs);
        partners[i] = other;
        if (other)
            partners[other - 1] = i + 1;
        found += other != 0;
    }
    return found > 0 ? g_steal_pointer(&partners)
                     : fail_null(error, ERROR_INVALID, "no two samples of the groups share a `%s`", pairs);
}

static bool plan(Inquiry *inquiry, GError **error)
{
    const char *pairs = json_get_text(inquiry->params, "pairs");
    inquiry->design = design_of_groups(inquiry->dataset, inquiry->params, pairs && text_alike(pairs, "subject"), error);
    const json_t *variables = json_object_get(inquiry->params, "variables");
    for (size_t v = 0; inquiry->design && v < json_array_size(variables); v++) {
        g_auto(GStrv) terms = variable_terms(inquiry->design->cohort, json_string_value(json_array_get(variables, v)));
        if (!terms)
            return fail(error, ERROR_INVALID,
                        "`variables` names `%s`, which is no covariate or feature, nor a ratio of two",
                        json_string_value(json_array_get(variables, v)));
    }
    g_autofree size_t *partners =
        inquiry->design && pairs ? find_partners(inquiry->design->cohort, pairs, error) : NULL;
    return inquiry->design && (!pairs || partners);
}

static bool run(Inquiry *inquiry, GError **error)
{
    const Design *design = inquiry->design;
    const char *pairs = json_get_text(inquiry->params, "pairs");
    g_autofree size_t *partners = pairs ? find_partners(design->cohort, pairs, error) : NULL;
    Contrast contrast = {design->cohort, (const char *const *)design->classes, partners, FISHER_DRAWS};
    const json_t *variables = json_object_get(inquiry->params, "variables");
    g_autoptr(json_t) table = variables ? json_array() : contrast_covariates(contrast, MOST_COVARIATES);
    for (size_t v = 0; v < json_array_size(variables); v++)
        if (json_array_append_new(
                table, contrast_variable(contrast, json_string_value(json_array_get(variables, v)), error)) != 0)
            return false;
    json_t *sizes = json_object();
    for (int g = 0; design->classes[g]; g++)
        json_object_set_new(sizes, design->classes[g], json_count(cohort_count_subjects(design->cohort, g, NULL)));
    json_object_update_new(inquiry->findings, json_pack("{so sO}", "groups", sizes, "table", table));
    return true;
}

const Analysis describe_analysis = {
    .name = "describe",
    .summary = "The cohort table: covariates or features by group, with the classical tests, paired or not.",
    .params = params,
    .plan = plan,
    .run = run,
};
