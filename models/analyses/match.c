/* Matched sets, with one subject of each group. In random order, each subject of the smallest group takes the nearest
 * of each other group that is still free. Text has to agree exactly, and numbers count in standard deviations.
 * O(smallest group * subjects). */
#include "models/analyses/analysis.h"
#include "models/pipeline/covariates.h"
#include "models/pipeline/grouping.h"
#include "models/stats/splits.h"

#include <math.h>

static const Param params[] = {
    ANALYSIS_PARAMS,
    GROUPING_PARAMS,
    {"covariates", PARAM_TEXTS, "It lists what to match on, such as age and sex.", .required = true},
    {"exact", PARAM_TEXTS, "Those of the numeric ones that have to agree exactly.", .fallback = "[]"},
    {"caliper", PARAM_NUMBER, "The most standard deviations by which partners may differ in a number.", "0.5", .low = 0,
     .high = 1000},
    {0},
};

/* The mean and variance over a group's members that are kept, or over everyone for -1. */
static void moments(const Cohort *cohort, const double *values, int label, const size_t *keep, double *out)
{
    Mean mean = {0};
    Mean square = {0};
    for (size_t pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < cohort->n; i++)
            if ((label < 0 || cohort->members[i].label == label) && (!keep || keep[i]))
                mean_add(pass ? &square : &mean, pass ? pow(values[i] - mean_value(mean), 2) : values[i]);
    out[0] = mean_value(mean);
    out[1] = square.sum / fmax(square.count - 1, 1);
}

static bool lists(const json_t *names, const char *name)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        if (text_alike(json_string_value(json_array_get(names, i)), name))
            return true;
    return false;
}

/* A row for each covariate, in standard deviations. `reach` gets how far partners may differ in each. */
static Matrix *read_covariates(const Inquiry *inquiry, double *reach, GError **error)
{
    const Cohort *cohort = inquiry->design->cohort;
    const json_t *names = json_object_get(inquiry->params, "covariates");
    g_autoptr(Matrix) values = matrix_new(json_array_size(names), cohort->n);
    for (size_t c = 0; c < values->rows; c++) {
        const char *name = json_string_value(json_array_get(names, c));
        g_autoptr(Levels) levels = levels_new(cohort, name, NULL, error);
        if (!levels)
            return NULL;
        double all[2] = {0, 1};
        if (levels->numbers)
            moments(cohort, levels->numbers, -1, NULL, all);
        for (size_t i = 0; i < cohort->n; i++)
            matrix_row(values, c)[i] = levels->of_member[i] == NO_LEVEL ? NAN
                                       : levels->numbers ? levels->numbers[i] / sqrt(all[1] > 0 ? all[1] : 1)
                                                         : (double)levels->of_member[i];
        bool exact = !levels->numbers || lists(json_object_get(inquiry->params, "exact"), name);
        reach[c] = exact ? 0 : json_get_number(inquiry->params, "caliper") + 1e-12;
    }
    return g_steal_pointer(&values);
}

static bool plan(Inquiry *inquiry, GError **error)
{
    const json_t *names = json_object_get(inquiry->params, "covariates");
    const json_t *exact = json_object_get(inquiry->params, "exact");
    for (size_t i = 0; i < json_array_size(exact); i++)
        if (!lists(names, json_string_value(json_array_get(exact, i))))
            return fail(error, ERROR_INVALID, "`exact` names `%s`, which is not among `covariates`",
                        json_string_value(json_array_get(exact, i)));
    if (!(inquiry->design = design_of_groups(inquiry->dataset, inquiry->params, false, error)))
        return false;
    if (inquiry->design->cohort->n_classes < 2 || json_array_size(names) == 0)
        return fail(error, ERROR_INVALID, "matching needs at least two groups, and one of `covariates`");
    g_autofree double *reach = g_new(double, json_array_size(names));
    g_autoptr(Matrix) values = read_covariates(inquiry, reach, error);
    return values != NULL;
}

/* Writes the nearest free member of each group, and returns whether all have one. */
static bool find_nearest(const Cohort *cohort, const Matrix *values, const double *reach, const size_t *sets,
                         size_t seeker, size_t *nearest)
{
    g_autoptr(Matrix) best = matrix_filled(1, cohort->n_classes, INFINITY);
    for (size_t i = 0; i < cohort->n; i++) {
        int label = cohort->members[i].label;
        double distance = sets[i] || (label == cohort->members[seeker].label && i != seeker) ? INFINITY : 0;
        for (size_t c = 0; c < values->rows && distance < best->data[label]; c++) {
            double gap = fabs(matrix_row(values, c)[i] - matrix_row(values, c)[seeker]);
            distance += gap <= reach[c] ? gap * gap : INFINITY;
        }
        nearest[label] = distance < best->data[label] ? i : nearest[label];
        best->data[label] = fmin(best->data[label], distance);
    }
    bool complete = true;
    for (size_t g = 0; g < best->cols; g++)
        complete &= isfinite(best->data[g]) != 0;
    return complete;
}

/* The standardised mean difference from the smallest group, before and after. Text takes its worst level. */
static json_t *describe_balance(const Inquiry *inquiry, const Levels *levels, int smallest, int group,
                                const size_t *sets)
{
    const Cohort *cohort = inquiry->design->cohort;
    g_autofree double *values = g_new(double, cohort->n);
    double worst[2] = {0};
    for (size_t level = 0; level < (levels->numbers ? 1 : levels->n); level++) {
        for (size_t i = 0; i < cohort->n; i++)
            values[i] = levels->numbers                    ? levels->numbers[i]
                        : levels->of_member[i] == NO_LEVEL ? NAN
                                                           : (double)(levels->of_member[i] == level);
        double found[4][2];
        for (size_t k = 0; k < 4; k++)
            moments(cohort, values, k % 2 ? smallest : group, k / 2 ? sets : NULL, found[k]);
        for (size_t after = 0; after < 2; after++) {
            double difference = (found[2 * after][0] - found[2 * after + 1][0]) / sqrt((found[0][1] + found[1][1]) / 2);
            worst[after] = fabs(difference) > fabs(worst[after]) ? difference : worst[after];
        }
    }
    return json_pack("{ss ss so so}", "covariate", levels->covariate, "group", inquiry->design->classes[group],
                     "before", json_figure(worst[0]), "after", json_figure(worst[1]));
}

static void report(const Inquiry *inquiry, int smallest, const size_t *sets, size_t n_sets)
{
    const Design *design = inquiry->design;
    const json_t *names = json_object_get(inquiry->params, "covariates");
    json_t *balance = json_array();
    for (size_t c = 0; c < json_array_size(names); c++) {
        g_autoptr(Levels) levels = levels_new(design->cohort, json_string_value(json_array_get(names, c)), NULL, NULL);
        for (int g = 0; design->classes[g]; g++)
            if (g != smallest)
                json_array_append_new(balance, describe_balance(inquiry, levels, smallest, g, sets));
    }
    for (size_t i = 0; i < design->cohort->n; i++)
        json_object_update_new(json_array_get(inquiry->members, i),
                               json_pack("{ss so}", "group", design->classes[design->cohort->members[i].label], "match",
                                         sets[i] ? json_count(sets[i]) : json_null()));
    size_t unmatched = cohort_count_subjects(design->cohort, smallest, NULL) - n_sets;
    json_object_update_new(inquiry->findings, json_pack("{so ss so so}", "n_sets", json_count(n_sets), "smallest_group",
                                                        design->classes[smallest], "n_unmatched", json_count(unmatched),
                                                        "balance", balance));
    if (unmatched > 0)
        json_append_text(inquiry->warnings, "%zu subjects of \"%s\" found no partners; a wider `caliper` allows more",
                         unmatched, design->classes[smallest]);
}

static bool run(Inquiry *inquiry, GError **error)
{
    const Cohort *cohort = inquiry->design->cohort;
    g_autofree double *reach = g_new0(double, json_array_size(json_object_get(inquiry->params, "covariates")));
    g_autoptr(Matrix) values = read_covariates(inquiry, reach, error);
    int smallest = 0;
    for (int g = 1; g < (int)cohort->n_classes; g++)
        smallest =
            cohort_count_subjects(cohort, g, NULL) < cohort_count_subjects(cohort, smallest, NULL) ? g : smallest;
    Random random = random_seeded(json_get_count(inquiry->params, "seed"));
    g_autofree size_t *order = random_order(&random, cohort->n);
    g_autofree size_t *sets = g_new0(size_t, cohort->n);
    g_autofree size_t *nearest = g_new0(size_t, cohort->n_classes);
    size_t n_sets = 0;
    for (size_t k = 0; values && k < cohort->n; k++) {
        bool found =
            cohort->members[order[k]].label == smallest && find_nearest(cohort, values, reach, sets, order[k], nearest);
        n_sets += found;
        for (size_t g = 0; found && g < cohort->n_classes; g++)
            sets[nearest[g]] = n_sets;
    }
    if (n_sets == 0)
        return values &&
               fail(error, ERROR_INVALID, "nobody has a partner in every group; widen `caliper`, or match on less");
    report(inquiry, smallest, sets, n_sets);
    return true;
}

const Analysis match_analysis = {
    .name = "match",
    .summary = "Match the groups one to one on covariates, and report their balance before and after.",
    .params = params,
    .plan = plan,
    .run = run,
};
