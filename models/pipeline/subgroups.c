#include "models/pipeline/subgroups.h"

#include "models/base/parallel.h"
#include "models/stats/bootstrap.h"

enum { MOST_REQUESTED = 20 };

static const Param subgroup_params[] = {
    {"covariate", PARAM_TEXT, "It is a column of the sample sheet.", .required = true},
    {"cuts", PARAM_NUMBERS, .help = "Where to divide a numeric covariate."},
    {0},
};

GPtrArray *subgroups_parse(const Cohort *cohort, const json_t *requested, GError **error)
{
    if (!requested)
        return levels_of_all(cohort);
    if (json_array_size(requested) > MOST_REQUESTED)
        return fail_null(error, ERROR_INVALID, "`subgroups` may list at most %d covariates", MOST_REQUESTED);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)levels_free);
    for (size_t i = 0; i < json_array_size(requested); i++) {
        json_t *item = json_array_get(requested, i);
        g_autoptr(json_t) given = json_is_string(item) ? json_pack("{sO}", "covariate", item) : json_incref(item);
        g_autoptr(json_t) fields = params_resolve(subgroup_params, given, error);
        Levels *levels =
            fields ? levels_new(cohort, json_get_text(fields, "covariate"), json_object_get(fields, "cuts"), error)
                   : NULL;
        if (!levels)
            return fail_null_within(error, "subgroups: ");
        g_ptr_array_add(all, levels);
    }
    return g_steal_pointer(&all);
}

/* The class in which nobody has a level, or -1. */
static int shared_class(const Cohort *cohort, const Levels *levels)
{
    bool has_level[2] = {false, false};
    for (size_t i = 0; i < cohort->n; i++)
        has_level[cohort->members[i].label == 1 ? 1 : 0] |= levels->of_member[i] != NO_LEVEL;
    return !has_level[0] ? 0 : !has_level[1] ? 1 : -1;
}

static bool *subgroup_mask(const Cohort *cohort, const Levels *levels, size_t level)
{
    int shared = shared_class(cohort, levels);
    bool *mask = g_new(bool, cohort->n);
    for (size_t i = 0; i < cohort->n; i++)
        mask[i] = levels->of_member[i] == level || cohort->members[i].label == shared;
    return mask;
}

typedef struct {
    const Predictions *predictions;
    const Levels *levels;
    const char *const *classes;
    Random random;
    json_t **cells; /* for each pair of levels: a subgroup on the diagonal, and a difference above it */
} Comparison;

static bool describe_cell(void *context, size_t cell, GError **error UNUSED)
{
    const Comparison *work = context;
    const Levels *levels = work->levels;
    size_t a = cell / levels->n;
    size_t b = cell % levels->n;
    g_autofree bool *first = subgroup_mask(work->predictions->cohort, levels, a);
    g_autofree bool *second = subgroup_mask(work->predictions->cohort, levels, b);
    if (a == b) {
        json_t *merit = merit_describe(work->predictions, first, work->classes);
        json_object_del(merit, "roc");
        work->cells[cell] = json_pack("{ss so}", "group", levels->names[a], "merit", merit);
    } else if (a < b) {
        Verdict verdict = bootstrap_auc_difference(work->predictions, first, second,
                                                   random_stream(work->random, levels->names[a], b));
        work->cells[cell] = json_pack("{s[ss]}", "between", levels->names[a], levels->names[b]);
        json_object_update_new(work->cells[cell], verdict_describe(verdict, "auc_difference"));
    }
    return true;
}

static json_t *describe_covariate(const Predictions *predictions, const Levels *levels, const char *const *classes,
                                  Random random)
{
    g_autofree json_t **cells = g_new0(json_t *, levels->n * levels->n);
    parallel_for(levels->n * levels->n, describe_cell, &(Comparison){predictions, levels, classes, random, cells},
                 NULL);
    json_t *groups = json_array();
    json_t *differences = json_array();
    for (size_t cell = 0; cell < levels->n * levels->n; cell++)
        json_array_append_new(cell % (levels->n + 1) ? differences : groups, cells[cell]);
    int shared = shared_class(predictions->cohort, levels);
    return json_pack("{ss ss? so so}", "covariate", levels->covariate, "shared_class",
                     shared < 0 ? NULL : classes[shared], "groups", groups, "differences", differences);
}

json_t *subgroups_describe(const Predictions *predictions, const GPtrArray *covariates, const char *const *classes,
                           Random random)
{
    g_autoptr(GPtrArray) all = covariates ? NULL : levels_of_all(predictions->cohort);
    const GPtrArray *wanted = covariates ? covariates : all;
    json_t *subgroups = json_array();
    for (size_t i = 0; i < wanted->len; i++)
        json_array_append_new(subgroups, describe_covariate(predictions, wanted->pdata[i], classes, random));
    return subgroups;
}
