#include "models/stats/merit.h"

#include "models/base/order.h"
#include "models/stats/confusion.h"
#include "models/stats/distributions.h"
#include "models/stats/regression.h"

#include <math.h>

enum { ROC_STEPS = 100 };

/* DeLong's variance vanishes as the classes separate. This is how far below 1 the score interval of Newcombe (2006)
 * reaches when they separate fully, and no interval is made narrower. */
static double reach_at_separation(double negatives, double positives)
{
    double others = (negatives + positives) / 2 - 1;
    double reach = 0;
    for (int iteration = 0; iteration < 30; iteration++) {
        double auc = 1 - reach;
        double ratio = Z_95 * Z_95 * (1 + others * (reach / (2 - auc) + auc / (1 + auc))) / (negatives * positives);
        reach = ratio / (1 + ratio);
    }
    return reach;
}

static json_t *unit_estimate(double value, double reach)
{
    return isnan(reach) ? estimate_describe(value, NAN, NAN)
                        : estimate_describe(value, fmax(0, value - reach), fmin(1, value + reach));
}

static json_t *auc_describe(const GPtrArray *rankings, Confusion counts, double widening)
{
    Mean variance = {0};
    for (size_t r = 0; r < rankings->len; r++)
        mean_add(&variance, ranking_auc_variance(rankings->pdata[r]));
    double reach = Z_95 * widening * sqrt(mean_value(variance));
    double least = reach_at_separation(counts.fp + counts.tn, counts.tp + counts.fn);
    return unit_estimate(rankings_auc(rankings, NULL), reach < least ? least : reach);
}

/* The repeats' curves, averaged at each false positive rate. */
static json_t *roc_describe(const GPtrArray *rankings)
{
    double rates[ROC_STEPS + 2] = {0};
    double sensitivities[ROC_STEPS + 2] = {0};
    for (size_t step = 0; step <= ROC_STEPS; step++) {
        Mean sensitivity = {0};
        rates[step + 1] = (double)step / ROC_STEPS;
        for (size_t r = 0; r < rankings->len; r++)
            mean_add(&sensitivity, ranking_sensitivity_at(rankings->pdata[r], rates[step + 1]));
        sensitivities[step + 1] = mean_value(sensitivity);
    }
    return json_pack("{so so}", "false_positive_rate", json_figures(rates, ROC_STEPS + 2), "sensitivity",
                     json_figures(sensitivities, ROC_STEPS + 2));
}

/* The mean over the repeats, in whole subjects. Half a subject counts as an error. */
static Confusion count_calls(const Predictions *predictions, const GPtrArray *rankings)
{
    double total[2] = {0};
    double wrong[2] = {0};
    for (size_t r = 0; r < rankings->len; r++) {
        const Ranking *ranking = rankings->pdata[r];
        for (const Ranked *entry = ranking->at; entry < ranking->at + ranking->n; entry++) {
            bool called = predictions_call(predictions, r, entry->member);
            total[entry->positive] += entry->weight;
            wrong[entry->positive] += called != entry->positive ? entry->weight : 0;
        }
    }
    for (size_t c = 0; c < 2; c++) {
        total[c] = round(total[c] / rankings->len + 1e-9);
        wrong[c] = round(wrong[c] / rankings->len + 1e-9);
    }
    return (Confusion){.tp = total[1] - wrong[1], .fn = wrong[1], .fp = wrong[0], .tn = total[0] - wrong[0]};
}

static json_t *brier_describe(const Predictions *predictions, const GPtrArray *rankings)
{
    Mean brier = {0};
    Mean variance = {0};
    for (size_t r = 0; r < rankings->len; r++) {
        const Ranking *ranking = rankings->pdata[r];
        g_autofree double *by_subject = g_new0(double, ranking->subject_limit);
        for (const Ranked *entry = ranking->at; entry < ranking->at + ranking->n; entry++) {
            double miss = matrix_row(predictions->probabilities, r)[entry->member] - entry->positive;
            by_subject[entry->subject] += entry->weight * miss * miss;
        }
        double subjects = ranking->totals[0] + ranking->totals[1];
        double sum = 0;
        double squares = 0;
        for (size_t s = 0; s < ranking->subject_limit; s++) {
            sum += by_subject[s];
            squares += by_subject[s] * by_subject[s];
        }
        mean_add(&brier, sum / subjects);
        mean_add(&variance, fmax(0, squares - sum * sum / subjects) / (subjects * (subjects - 1)));
    }
    return unit_estimate(mean_value(brier), Z_95 * predictions->widening * sqrt(mean_value(variance)));
}

static json_t *describe_two(const Predictions *predictions, const bool *keep, const char *const *classes)
{
    g_autoptr(GPtrArray) rankings = predictions_rank(predictions, keep);
    Confusion counts = count_calls(predictions, rankings);
    json_t *merit = json_pack("{so so}", "n_subjects", json_count(rankings_count_subjects(rankings)), "auc",
                              auc_describe(rankings, counts, predictions->widening));
    json_object_update_new(merit, confusion_describe(counts));
    json_object_update_new(merit, json_pack("{s{sO sO} so so}", "correct_rate", classes[1],
                                            json_object_get(merit, "sensitivity"), classes[0],
                                            json_object_get(merit, "specificity"), "brier",
                                            brier_describe(predictions, rankings), "roc", roc_describe(rankings)));
    return merit;
}

/* A true class's row of the confusion matrix, in whole subjects. Its correct calls are those of its own figures, and
 * its errors go to the other classes by largest remainder. */
static json_t *confusion_row(const Predictions *predictions, const GPtrArray *rankings, size_t label,
                             const json_t *counts, const char *const *classes)
{
    g_autofree double *owed = g_new0(double, predictions->width);
    for (size_t r = 0; r < rankings->len; r++) {
        const Ranking *ranking = rankings->pdata[r];
        for (const Ranked *entry = ranking->at; entry < ranking->at + ranking->n; entry++)
            owed[predictions_call(predictions, r, entry->member)] += entry->positive * entry->weight / rankings->len;
    }
    owed[label] = -INFINITY;
    json_t *row = json_object();
    for (size_t c = 0; c < predictions->width; c++)
        json_object_set_new(row, classes[c], json_count(c == label ? json_get_count(counts, "tp") : 0));
    for (size_t errors = json_get_count(counts, "fn"); errors > 0; errors--) {
        size_t called = index_of_highest(owed, predictions->width);
        owed[called]--;
        json_object_set_new(row, classes[called], json_count(json_get_count(row, classes[called]) + 1));
    }
    return row;
}

/* The mean of a figure over the classes. Averaging the ends of their intervals errs on the wide side. */
static json_t *mean_estimate(json_t *per_class, const char *figure)
{
    static const char *const parts[] = {"value", "low", "high"};
    double sums[3] = {0};
    const char *name = NULL;
    json_t *merit = NULL;
    json_object_foreach (per_class, name, merit)
        for (size_t p = 0; p < 3; p++)
            sums[p] += json_get_number(json_object_get(merit, figure), parts[p]) / (double)json_object_size(per_class);
    return estimate_describe(sums[0], sums[1], sums[2]);
}

static json_t *describe_many(const Predictions *predictions, const bool *keep, const char *const *classes)
{
    json_t *per_class = json_object();
    json_t *confusion = json_object();
    double right = 0;
    double all = 0;
    for (size_t label = 0; label < predictions->width; label++) {
        g_autoptr(Predictions) view = predictions_against_rest(predictions, (int)label);
        g_autoptr(GPtrArray) rankings = predictions_rank(view, keep);
        json_t *merit = describe_two(view, keep, (const char *[]){"all others", classes[label]});
        const json_t *counts = json_object_get(merit, "confusion");
        json_object_set_new(per_class, classes[label], merit);
        json_object_set_new(confusion, classes[label], confusion_row(predictions, rankings, label, counts, classes));
        right += json_get_number(counts, "tp");
        all += json_get_number(counts, "tp") + json_get_number(counts, "fn");
    }
    return json_pack("{sO so so so so so}", "n_subjects",
                     json_object_get(json_object_get(per_class, classes[0]), "n_subjects"), "auc",
                     mean_estimate(per_class, "auc"), "accuracy", proportion_describe(right, all), "balanced_accuracy",
                     mean_estimate(per_class, "sensitivity"), "confusion", confusion, "per_class", per_class);
}

json_t *merit_describe(const Predictions *predictions, const bool *keep, const char *const *classes)
{
    if (cohort_regresses(predictions->cohort))
        return regression_describe(predictions, keep);
    return (predictions->width > 1 ? describe_many : describe_two)(predictions, keep, classes);
}

json_t *merit_brief(const json_t *merit)
{
    static const char *const repeated[] = {"n_subjects", "auc",       "sensitivity", "specificity",
                                           "ppv",        "npv",       "accuracy",    "balanced_accuracy",
                                           "r",          "r_squared", "rmse",        "mae"};
    json_t *brief = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(repeated); i++)
        if (json_object_get(merit, repeated[i]))
            json_object_set(brief, repeated[i], json_object_get(merit, repeated[i]));
    return brief;
}

bool merit_beats_chance(const json_t *merit)
{
    return json_get_number(json_object_get(merit, "auc"), "low") > 0.5 ||
           json_get_number(json_object_get(merit, "r_squared"), "low") > 0 ||
           json_get_number(merit, "permutation_p") < 0.05;
}
