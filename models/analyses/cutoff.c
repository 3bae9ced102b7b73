/* Where to divide one variable: between two normal components, or where Youden's index is highest. */
#include "models/analyses/preparation.h"
#include "models/numerics/linalg.h"
#include "models/numerics/mixture.h"
#include "models/pipeline/grouping.h"

#include <math.h>

enum { FEWEST_VALUES = 10 };

static const Param params[] = {
    ANALYSIS_PARAMS,
    {"variable", PARAM_TEXT, "It is a numeric covariate, a feature, or a ratio such as \"tau/Ab_42\".",
     .required = true},
    {"method", PARAM_TEXT, "By default `youden` where `positive` is given, and otherwise `mixture`.",
     .choices = "mixture youden"},
    {"log", PARAM_FLAG, "Fit the mixture to the logarithms.", .fallback = "false"},
    {"labels", PARAM_TEXTS, .help = "Fit the mixture to the subjects with these labels alone."},
    CLASS_PARAMS,
    {0},
};

static bool by_youden(const Inquiry *inquiry)
{
    const char *method = json_get_text(inquiry->params, "method");
    return method ? g_str_equal(method, "youden") : json_object_get(inquiry->params, "positive") != NULL;
}

static bool plan(Inquiry *inquiry, GError **error)
{
    const char *stray = by_youden(inquiry) ? "labels" : "positive";
    if (json_object_get(inquiry->params, stray))
        return fail(error, ERROR_INVALID, "`%s` is for the other `method`", stray);
    inquiry->design = by_youden(inquiry) ? design_new(inquiry->dataset, inquiry->params, NULL, error)
                                         : inquiry_subjects(inquiry, error);
    g_autofree double *values =
        inquiry->design ? variable_values(inquiry->design->cohort, json_get_text(inquiry->params, "variable"), error)
                        : NULL;
    return values != NULL;
}

/* Midway between two values. The positive class may lie on either side. */
static bool cut_by_youden(const Inquiry *inquiry, const double *values, GError **error)
{
    g_autoptr(Ranking) ranking = ranking_new(inquiry->design->cohort, values, NULL);
    double auc = ranking_auc(ranking, NULL);
    bool above = auc >= 0.5;
    double passed[2] = {0};
    double best[3] = {NAN, 0, 0}; /* the cut, its sensitivity and its specificity */
    for (const Ranked *entry = ranking->at; entry + 1 < ranking->at + ranking->n; entry++) {
        passed[entry->positive] += entry->weight / ranking->totals[entry->positive];
        double sensitivity = above ? 1 - passed[1] : passed[1];
        double specificity = above ? passed[0] : 1 - passed[0];
        if (entry[1].score > entry->score && sensitivity + specificity > best[1] + best[2] + 1e-12)
            memcpy(best, (double[]){(entry->score + entry[1].score) / 2, sensitivity, specificity}, sizeof best);
    }
    if (isnan(auc) || isnan(best[0]))
        return fail(error, ERROR_INVALID, "the variable needs values in both classes, and more than one value");
    json_object_update_new(inquiry->findings, json_pack("{ss sf ss s{sf sf sf sf}}", "method", "youden", "cutoff",
                                                        best[0], "positive_side", above ? "above" : "below", "apparent",
                                                        "youden", best[1] + best[2] - 1, "sensitivity", best[1],
                                                        "specificity", best[2], "auc", above ? auc : 1 - auc));
    return true;
}

static double second_over_first(const double *mixture, double x)
{
    return mixture_log_ratio(mixture, x) + log((1 - mixture[MIXTURE_WEIGHT]) / mixture[MIXTURE_WEIGHT]);
}

/* Where both components are as likely, between their means. NaN where one is the likelier all the way. */
static double crossing(const double *mixture)
{
    double ends[2] = {mixture[MIXTURE_MEAN], mixture[MIXTURE_MEAN + 1]};
    if (!(second_over_first(mixture, ends[0]) < 0 && second_over_first(mixture, ends[1]) > 0))
        return NAN;
    for (int halving = 0; halving < 60; halving++)
        ends[second_over_first(mixture, (ends[0] + ends[1]) / 2) > 0] = (ends[0] + ends[1]) / 2;
    return ends[0];
}

static bool cut_by_mixture(const Inquiry *inquiry, const double *values, GError **error)
{
    bool logs = json_get_flag(inquiry->params, "log");
    g_autoptr(Ranking) ranking = ranking_new(inquiry->design->cohort, values, NULL);
    size_t n = ranking->n;
    if (n < FEWEST_VALUES || ranking->at[0].score == ranking->at[n - 1].score || (logs && ranking->at[0].score <= 0))
        return fail(error, ERROR_INVALID, "a mixture needs %d values that are not all the same%s; the variable has %zu",
                    FEWEST_VALUES, logs ? ", and for `log` all above zero" : "", n);
    g_autoptr(Matrix) z = matrix_new(n, 1);
    for (size_t i = 0; i < n; i++)
        z->data[i] = logs ? log(ranking->at[i].score) : ranking->at[i].score;
    g_autoptr(Matrix) centre = NULL;
    g_autoptr(Matrix) spread = standardise_columns(z, &centre);
    double mixture[MIXTURE_SIZE] = {0};
    double gain = 2 * mixture_fit(z->data, n, mixture) + (double)n * (log(2 * G_PI) + 1) - 3 * log((double)n);
    double cut = centre->data[0] + spread->data[0] * crossing(mixture);
    if (isnan(cut))
        return fail(error, ERROR_INVALID,
                    "the variable does not fall into two groups: one component lies under the other; try `log`, or "
                    "Youden's index");
    if (gain <= 0)
        json_append_text(inquiry->warnings,
                         "by BIC one component fits as well as two, so the cut-off may mean nothing");
    json_t *components = json_array();
    for (size_t k = 0; k < 2; k++) {
        size_t c = k ^ (mixture[MIXTURE_MEAN] > mixture[MIXTURE_MEAN + 1]);
        json_array_append_new(components, json_pack("{sf sf sf}", "mean",
                                                    centre->data[0] + spread->data[0] * mixture[MIXTURE_MEAN + c], "sd",
                                                    spread->data[0] * mixture[MIXTURE_SD + c], "weight",
                                                    fabs((double)c - mixture[MIXTURE_WEIGHT])));
    }
    json_object_update_new(inquiry->findings,
                           json_pack("{ss sf so sf}", "method", "mixture", "cutoff", logs ? exp(cut) : cut,
                                     "components", components, "bic_gain", gain));
    return true;
}

static bool run(Inquiry *inquiry, GError **error)
{
    const Cohort *cohort = inquiry->design->cohort;
    g_autofree double *values = variable_values(cohort, json_get_text(inquiry->params, "variable"), error);
    if (!values || !(by_youden(inquiry) ? cut_by_youden : cut_by_mixture)(inquiry, values, error))
        return false;
    json_t *counts = json_pack("{si si}", "below", 0, "above", 0);
    for (size_t i = 0; i < cohort->n; i++) {
        const char *side = isnan(values[i])                                           ? NULL
                           : values[i] > json_get_number(inquiry->findings, "cutoff") ? "above"
                                                                                      : "below";
        json_object_update_new(json_array_get(inquiry->members, i),
                               json_pack("{so ss?}", "value", json_figure(values[i]), "side", side));
        json_increment(counts, side ? side : "missing");
    }
    json_object_set_new(inquiry->findings, "counts", counts);
    return true;
}

const Analysis cutoff_analysis = {
    .name = "cutoff",
    .summary = "Find a cut-off for one variable, by a Gaussian mixture or by Youden's index.",
    .params = params,
    .plan = plan,
    .run = run,
};
