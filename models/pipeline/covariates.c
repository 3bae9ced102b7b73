#include "models/pipeline/covariates.h"

#include "models/base/order.h"

#include <math.h>

enum { FEW_LEVELS = 6, MOST_LEVELS = 20, MOST_COVARIATES = 12 };

static double *read_numbers(const Cohort *cohort, const char *covariate, size_t *present)
{
    g_autofree double *numbers = g_new(double, cohort->n);
    bool numeric = true;
    for (size_t i = 0; i < cohort->n; i++) {
        g_autoptr(json_t) value = specimen_value(cohort->members[i].specimen, covariate);
        numbers[i] = value ? json_number_value(value) : NAN;
        numeric &= !value || json_is_number(value);
        *present += value != NULL;
    }
    return numeric ? g_steal_pointer(&numbers) : NULL;
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

size_t levels_find(const Levels *levels, const char *name)
{
    for (size_t level = 0; level < levels->n; level++)
        if (text_alike(levels->names[level], name))
            return level;
    return NO_LEVEL;
}

/* False where there are more distinct values than `most`. */
static bool by_value(Levels *levels, const Cohort *cohort, size_t most)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < cohort->n; i++) {
        g_autoptr(json_t) value = specimen_value(cohort->members[i].specimen, levels->covariate);
        g_ptr_array_add(texts, value ? covariate_text(value) : NULL);
        if (!value || levels_find(levels, texts->pdata[i]) != NO_LEVEL)
            continue;
        if (levels->n == most)
            return false;
        levels->names[levels->n++] = g_strdup(texts->pdata[i]);
    }
    qsort(levels->names, levels->n, sizeof *levels->names, by_name);
    for (size_t i = 0; i < cohort->n; i++)
        levels->of_member[i] = texts->pdata[i] ? levels_find(levels, texts->pdata[i]) : NO_LEVEL;
    return true;
}

static void by_cuts(Levels *levels, const Cohort *cohort, const double *cuts, size_t n_cuts)
{
    levels->cut = true;
    while (levels->n > 0)
        g_clear_pointer(&levels->names[--levels->n], g_free);
    levels->names[levels->n++] = g_strdup_printf("<= %g", cuts[0]);
    for (size_t c = 1; c < n_cuts; c++)
        levels->names[levels->n++] = g_strdup_printf("> %g and <= %g", cuts[c - 1], cuts[c]);
    levels->names[levels->n++] = g_strdup_printf("> %g", cuts[n_cuts - 1]);
    for (size_t i = 0; i < cohort->n; i++)
        levels->of_member[i] = isnan(levels->numbers[i]) ? NO_LEVEL : count_below(cuts, n_cuts, levels->numbers[i]);
}

static bool by_given_cuts(Levels *levels, const Cohort *cohort, const json_t *given, GError **error)
{
    double cuts[MOST_LEVELS] = {0};
    size_t n = json_array_size(given);
    if (!levels->numbers)
        return fail(error, ERROR_INVALID,
                    "`cuts` need numbers, but some of the covariate `%s` is text; leave unknown values empty",
                    levels->covariate);
    for (size_t c = 0; c < n; c++) {
        cuts[c % MOST_LEVELS] = json_number_value(json_array_get(given, c));
        if (n >= MOST_LEVELS || (c > 0 && cuts[c] <= cuts[c - 1]))
            return fail(error, ERROR_INVALID, "the `cuts` of `%s` must be at most %d ascending numbers",
                        levels->covariate, MOST_LEVELS - 1);
    }
    by_cuts(levels, cohort, cuts, n);
    return true;
}

static void by_median(Levels *levels, const Cohort *cohort)
{
    g_autofree double *present = g_new(double, cohort->n);
    size_t n = 0;
    for (size_t i = 0; i < cohort->n; i++)
        if (!isnan(levels->numbers[i]))
            present[n++] = levels->numbers[i];
    double median = quantile_in_place(present, n, 0.5);
    by_cuts(levels, cohort, &median, 1);
}

Levels *levels_new(const Cohort *cohort, const char *covariate, const json_t *cuts, GError **error)
{
    if (names_people(covariate))
        return fail_null(error, ERROR_INVALID, "`%s` names people or their samples, so it makes no groups", covariate);
    size_t present = 0;
    g_autoptr(Levels) levels = g_new(Levels, 1);
    *levels = (Levels){g_strdup(covariate),
                       0,
                       g_new0(char *, MOST_LEVELS + 1),
                       g_new0(size_t, cohort->n),
                       read_numbers(cohort, covariate, &present),
                       false};
    if (present == 0)
        return fail_null(error, ERROR_INVALID, "no sample that takes part has the covariate `%s`", covariate);
    if (json_array_size(cuts) > 0)
        return by_given_cuts(levels, cohort, cuts, error) ? g_steal_pointer(&levels) : NULL;
    if (by_value(levels, cohort, levels->numbers ? FEW_LEVELS : MOST_LEVELS))
        return g_steal_pointer(&levels);
    if (!levels->numbers)
        return fail_null(error, ERROR_INVALID, "the covariate `%s` has more than %d values", covariate, MOST_LEVELS);
    by_median(levels, cohort);
    return g_steal_pointer(&levels);
}

void levels_free(Levels *levels)
{
    if (!levels)
        return;
    g_free(levels->covariate);
    g_strfreev(levels->names);
    g_free(levels->of_member);
    g_free(levels->numbers);
    g_free(levels);
}

json_t *covariate_names(const Cohort *cohort)
{
    g_autoptr(json_t) seen = json_object();
    for (size_t i = 0; i < cohort->n; i++)
        json_object_update_missing(seen, ((const Sample *)cohort->members[i].specimen->pdata[0])->covariates);
    return json_keys(seen);
}

GPtrArray *levels_of_all(const Cohort *cohort)
{
    g_autoptr(json_t) names = covariate_names(cohort);
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)levels_free);
    for (size_t c = 0; c < json_array_size(names) && all->len < MOST_COVARIATES; c++) {
        g_autoptr(Levels) levels = levels_new(cohort, json_string_value(json_array_get(names, c)), NULL, NULL);
        if (levels && levels->n >= 2 && levels->n <= FEW_LEVELS)
            g_ptr_array_add(all, g_steal_pointer(&levels));
    }
    return all;
}

bool *levels_mask(const Levels *levels, const Cohort *cohort, size_t level)
{
    bool *mask = g_new(bool, cohort->n);
    for (size_t i = 0; i < cohort->n; i++)
        mask[i] = levels->of_member[i] == level;
    return mask;
}
