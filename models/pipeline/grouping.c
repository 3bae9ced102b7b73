#include "models/pipeline/grouping.h"

#include "models/base/names.h"
#include "models/pipeline/covariates.h"

#include <math.h>

/* Keeps the wanted levels alone, in the order in which they are wanted. Returns their names. */
static GStrv choose_groups(Levels *levels, const Cohort *cohort, const json_t *wanted, GError **error)
{
    if (!wanted)
        return g_strdupv(levels->names);
    g_auto(GStrv) names = g_new0(char *, json_array_size(wanted) + 1);
    g_autofree size_t *place = g_new0(size_t, levels->n); /* plus one */
    for (size_t g = 0; g < json_array_size(wanted); g++) {
        size_t level = levels_find(levels, json_string_value(json_array_get(wanted, g)));
        g_autofree char *listed = g_strjoinv(", ", levels->names);
        if (level == NO_LEVEL || place[level])
            return fail_null(error, ERROR_INVALID, "the group \"%s\" is unknown or repeated; there are: %s",
                             json_string_value(json_array_get(wanted, g)), listed);
        names[g] = g_strdup(levels->names[level]);
        place[level] = g + 1;
    }
    for (size_t i = 0; i < cohort->n; i++)
        levels->of_member[i] = levels->of_member[i] == NO_LEVEL ? NO_LEVEL : place[levels->of_member[i]] - 1;
    return g_steal_pointer(&names);
}

static bool *mark_firsts(const Cohort *cohort, const Levels *levels, bool within_subjects)
{
    size_t slots = levels && within_subjects ? levels->n : 1;
    g_autofree size_t *first = g_new0(size_t, cohort->n * slots); /* plus one */
    bool *keep = g_new0(bool, cohort->n);
    for (size_t i = 0; i < cohort->n; i++) {
        if (levels && levels->of_member[i] == NO_LEVEL)
            continue;
        size_t *slot = &first[cohort->members[i].subject * slots + (slots > 1 ? levels->of_member[i] : 0)];
        if (*slot && !specimen_precedes(cohort->members[i].specimen, cohort->members[*slot - 1].specimen))
            continue;
        keep[*slot ? *slot - 1 : i] = false;
        keep[i] = true;
        *slot = i + 1;
    }
    return keep;
}

Design *design_of_groups(const Batch *dataset, const json_t *request, bool within_subjects, GError **error)
{
    g_autoptr(Design) design = design_of_specimens(dataset, request, error);
    const char *by = json_get_text(request, "by");
    g_autoptr(Levels) levels =
        design && by ? levels_new(design->cohort, by, json_object_get(request, "cuts"), error) : NULL;
    if (!design || (by && !levels))
        return NULL;
    Cohort *cohort = design->cohort;
    g_autofree bool *keep = mark_firsts(cohort, levels, within_subjects);
    design->classes =
        levels ? choose_groups(levels, cohort, json_object_get(request, "groups"), error) : g_strsplit("all", " ", 1);
    if (!design->classes)
        return NULL;
    size_t later = 0;
    for (size_t i = 0; i < cohort->n; i++) {
        bool grouped = !levels || levels->of_member[i] != NO_LEVEL;
        later += grouped && !keep[i];
        keep[i] &= grouped;
        cohort->members[i].label = levels && grouped ? (int)levels->of_member[i] : 0;
    }
    if (later > 0)
        json_append_text(design->warnings, "each subject counts once, so %zu later specimens were left out", later);
    cohort->n_classes = g_strv_length(design->classes);
    cohort_retain(cohort, keep);
    return cohort->n > 0 ? g_steal_pointer(&design) : fail_null(error, ERROR_INVALID, "no sample is left");
}

static bool has_covariate(const Cohort *cohort, const char *name)
{
    for (size_t i = 0; i < cohort->n; i++)
        if (specimen_covariate(cohort->members[i].specimen, name))
            return true;
    return false;
}

static bool is_known(const void *cohort, const char *name)
{
    return has_covariate(cohort, name) || layout_find_one(((const Cohort *)cohort)->layout, name);
}

GStrv variable_terms(const Cohort *cohort, const char *variable)
{
    return ratio_parse(variable, is_known, cohort);
}

static double *term_values(const Cohort *cohort, const char *name, bool *logs, GError **error)
{
    size_t column = has_covariate(cohort, name) ? 0 : layout_find_one(cohort->layout, name);
    *logs = column && cohort->layout->scale >= SCALE_LOG;
    g_autofree double *values = g_new(double, cohort->n);
    for (size_t i = 0; i < cohort->n; i++) {
        const Member *member = &cohort->members[i];
        const json_t *value = column ? NULL : specimen_covariate(member->specimen, name);
        if (json_is_string(value))
            return fail_null(
                error, ERROR_INVALID,
                "`%s` has to be numeric, but its column holds text, as in sample %s; leave unknown values empty", name,
                member_name(member));
        double sum = json_number_value(value);
        double count = value != NULL;
        for (size_t r = 0; column && member->rows && r < member->rows->rows; r++) {
            double measured = matrix_row(member->rows, r)[column - 1];
            sum += isnan(measured) ? 0 : measured;
            count += !isnan(measured);
        }
        values[i] = count > 0 ? sum / count : NAN;
    }
    return g_steal_pointer(&values);
}

double *variable_values(const Cohort *cohort, const char *variable, GError **error)
{
    g_auto(GStrv) terms = variable_terms(cohort, variable);
    if (!terms)
        return fail_null(error, ERROR_INVALID, "`%s` is no covariate or feature of these samples, nor a ratio of two",
                         variable);
    bool logs[2] = {0};
    g_autofree double *values = term_values(cohort, terms[0], &logs[0], error);
    if (!values || !terms[1])
        return g_steal_pointer(&values);
    g_autofree double *below = term_values(cohort, terms[1], &logs[1], error);
    if (below && logs[0] != logs[1])
        return fail_null(error, ERROR_INVALID, "in `%s`, one is a feature on a log scale and the other a covariate",
                         variable);
    for (size_t i = 0; below && i < cohort->n; i++)
        values[i] = logs[0] ? values[i] - below[i] : below[i] == 0 ? NAN : values[i] / below[i];
    return below ? g_steal_pointer(&values) : NULL;
}
