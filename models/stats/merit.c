#include "models/stats/merit.h"

#include "models/stats/confusion.h"
#include "models/stats/distributions.h"

#include <math.h>

/* Folds share training subjects, so their errors are correlated and a plain standard error is too small. */
static const double CROSS_VALIDATION_WIDENING = 1.3;

enum { ROC_STEPS = 100 };

Predictions *predictions_new(const Cohort *cohort, size_t repeats)
{
    Predictions *predictions = g_new(Predictions, 1);
    *predictions =
        (Predictions){cohort, matrix_filled(repeats, cohort->n, NAN), matrix_filled(repeats, cohort->n, NAN)};
    return predictions;
}

void predictions_free(Predictions *predictions)
{
    if (!predictions)
        return;
    matrix_free(predictions->scores);
    matrix_free(predictions->probabilities);
    g_free(predictions);
}

GPtrArray *predictions_rank(const Predictions *predictions, const bool *keep)
{
    GPtrArray *rankings = g_ptr_array_new_with_free_func(g_free);
    for (size_t r = 0; r < predictions->scores->rows; r++)
        g_ptr_array_add(rankings, ranking_new(predictions->cohort, matrix_row(predictions->scores, r), keep));
    return rankings;
}

/* The mean of the values that are not NaN. */
typedef struct {
    double sum, count;
} Mean;

static void mean_add(Mean *mean, double value)
{
    if (!isnan(value))
        *mean = (Mean){mean->sum + value, mean->count + 1};
}

static double mean_value(Mean mean)
{
    return mean.count > 0 ? mean.sum / mean.count : NAN;
}

double rankings_auc(const GPtrArray *rankings, const double *draws)
{
    Mean auc = {0};
    for (size_t r = 0; r < rankings->len; r++)
        mean_add(&auc, ranking_auc(rankings->pdata[r], draws));
    return mean_value(auc);
}

double predictions_mean(const Matrix *predicted, size_t member)
{
    Mean mean = {0};
    for (size_t r = 0; r < predicted->rows; r++)
        mean_add(&mean, matrix_row(predicted, r)[member]);
    return mean_value(mean);
}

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

static json_t *auc_describe(const GPtrArray *rankings, Confusion counts)
{
    Mean variance = {0};
    for (size_t r = 0; r < rankings->len; r++)
        mean_add(&variance, ranking_auc_variance(rankings->pdata[r]));
    double reach = Z_95 * CROSS_VALIDATION_WIDENING * sqrt(mean_value(variance));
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
            bool called = matrix_row(predictions->probabilities, r)[entry->member] >= 0.5;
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
    return unit_estimate(mean_value(brier), Z_95 * CROSS_VALIDATION_WIDENING * sqrt(mean_value(variance)));
}

static size_t count_subjects(const GPtrArray *rankings)
{
    Mean subjects = {0};
    for (size_t r = 0; r < rankings->len; r++) {
        const Ranking *ranking = rankings->pdata[r];
        mean_add(&subjects, ranking->totals[0] + ranking->totals[1]);
    }
    return (size_t)round(mean_value(subjects));
}

json_t *merit_describe(const Predictions *predictions, const bool *keep, const char *const *classes)
{
    g_autoptr(GPtrArray) rankings = predictions_rank(predictions, keep);
    Confusion counts = count_calls(predictions, rankings);
    json_t *merit =
        json_pack("{so so}", "n_subjects", json_count(count_subjects(rankings)), "auc", auc_describe(rankings, counts));
    json_object_update_new(merit, confusion_describe(counts));
    json_object_update_new(merit, json_pack("{s{sO sO} so so}", "correct_rate", classes[1],
                                            json_object_get(merit, "sensitivity"), classes[0],
                                            json_object_get(merit, "specificity"), "brier",
                                            brier_describe(predictions, rankings), "roc", roc_describe(rankings)));
    return merit;
}

json_t *merit_brief(const json_t *merit)
{
    static const char *const repeated[] = {"n_subjects", "auc", "sensitivity", "specificity", "ppv", "npv"};
    json_t *brief = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(repeated); i++)
        json_object_set(brief, repeated[i], json_object_get(merit, repeated[i]));
    return brief;
}
