#include "models/stats/curves.h"

#include "models/stats/calibration.h"
#include "models/stats/confusion.h"
#include "models/stats/distributions.h"

#include <math.h>

enum { STEPS = 100, MOST_BINS = 10, FEWEST_BINS = 3, SUBJECTS_A_BIN = 15 };

static GPtrArray *rank_by_probability(const Predictions *predictions)
{
    Predictions view = *predictions;
    view.scores = predictions->probabilities;
    return predictions_rank(&view, NULL);
}

/* Bins of equal size within each repeat, averaged over the repeats. */
static json_t *calibration_curve(const GPtrArray *rankings)
{
    size_t bins = CLAMP(rankings_count_subjects(rankings) / SUBJECTS_A_BIN, FEWEST_BINS, MOST_BINS);
    double weight[MOST_BINS] = {0};
    double predicted[MOST_BINS] = {0};
    double events[MOST_BINS] = {0};
    for (size_t r = 0; r < rankings->len; r++) {
        const Ranking *ranking = rankings->pdata[r];
        double before = 0;
        size_t bin = 0;
        for (const Ranked *entry = ranking->at; entry < ranking->at + ranking->n; entry++) {
            if (entry > ranking->at && entry->score > entry[-1].score)
                bin = (size_t)((double)bins * (before + entry->weight / 2) / (ranking->totals[0] + ranking->totals[1]));
            weight[bin] += entry->weight / rankings->len;
            predicted[bin] += entry->score * entry->weight / rankings->len;
            events[bin] += entry->positive * entry->weight / rankings->len;
            before += entry->weight;
        }
    }
    json_t *curve = json_array();
    for (size_t bin = 0; bin < bins; bin++)
        if (weight[bin] > 0)
            json_array_append_new(curve,
                                  json_pack("{so so so}", "n_subjects", json_figure(round(10 * weight[bin]) / 10),
                                            "predicted", json_figure(predicted[bin] / weight[bin]), "observed",
                                            proportion_describe(events[bin], weight[bin])));
    return curve;
}

static json_t *coefficient_describe(const GPtrArray *rankings, Coefficient (*fit)(const Ranking *), double widening)
{
    Mean value = {0};
    Mean variance = {0};
    for (size_t r = 0; r < rankings->len; r++) {
        Coefficient found = fit(rankings->pdata[r]);
        mean_add(&value, found.value);
        mean_add(&variance, found.variance);
    }
    double reach = Z_95 * widening * sqrt(mean_value(variance));
    return estimate_describe(mean_value(value), mean_value(value) - reach, mean_value(value) + reach);
}

/* Adds the precision at each step of recall, and returns the average precision. */
static double add_precisions(const Ranking *ranking, Mean *precisions)
{
    double called[2] = {0};
    double recalled = 0;
    double average = 0;
    size_t step = 0;
    for (size_t i = ranking->n; i-- > 0;) {
        called[ranking->at[i].positive] += ranking->at[i].weight;
        if (i > 0 && ranking->at[i - 1].score == ranking->at[i].score)
            continue;
        double precision = called[1] / (called[0] + called[1]);
        double recall = called[1] / ranking->totals[1];
        average += precision * (recall - recalled);
        for (recalled = recall; step < STEPS && (double)(step + 1) <= recall * STEPS + 1e-6; step++)
            mean_add(&precisions[step], precision);
    }
    return ranking->totals[1] > 0 ? average : NAN;
}

static json_t *precision_recall(const Predictions *predictions)
{
    g_autoptr(GPtrArray) rankings = predictions_rank(predictions, NULL);
    Mean means[STEPS] = {0};
    Mean average = {0};
    for (size_t r = 0; r < rankings->len; r++)
        mean_add(&average, add_precisions(rankings->pdata[r], means));
    double recall[STEPS];
    double precision[STEPS];
    for (size_t step = 0; step < STEPS; step++) {
        recall[step] = (double)(step + 1) / STEPS;
        precision[step] = mean_value(means[step]);
    }
    return json_pack("{so so so}", "average_precision", json_figure(mean_value(average)), "recall",
                     json_figures(recall, STEPS), "precision", json_figures(precision, STEPS));
}

/* Of acting on everyone whose probability is at least `from` (Vickers and Elkin 2006). */
static double net_benefit(const GPtrArray *rankings, double threshold, double from)
{
    Mean benefit = {0};
    for (size_t r = 0; r < rankings->len; r++) {
        const Ranking *ranking = rankings->pdata[r];
        double gained = 0;
        for (size_t i = ranking->n; i-- > 0 && ranking->at[i].score >= from;)
            gained += ranking->at[i].weight * (ranking->at[i].positive ? 1 : -threshold / (1 - threshold));
        mean_add(&benefit, gained / (ranking->totals[0] + ranking->totals[1]));
    }
    return mean_value(benefit);
}

static json_t *decision_curve(const GPtrArray *rankings)
{
    double thresholds[STEPS - 1];
    double model[STEPS - 1];
    double everyone[STEPS - 1];
    for (size_t step = 0; step < STEPS - 1; step++) {
        thresholds[step] = (double)(step + 1) / STEPS;
        model[step] = net_benefit(rankings, thresholds[step], thresholds[step]);
        everyone[step] = net_benefit(rankings, thresholds[step], 0);
    }
    return json_pack("{so so so}", "threshold", json_figures(thresholds, STEPS - 1), "net_benefit",
                     json_figures(model, STEPS - 1), "treat_all", json_figures(everyone, STEPS - 1));
}

static void add_for_two(const Predictions *predictions, json_t *merit)
{
    g_autoptr(GPtrArray) rankings = rank_by_probability(predictions);
    json_object_update_new(
        merit, json_pack("{s{so so so} so so}", "calibration", "slope",
                         coefficient_describe(rankings, calibration_slope, predictions->widening), "intercept",
                         coefficient_describe(rankings, calibration_intercept, predictions->widening), "curve",
                         calibration_curve(rankings), "precision_recall", precision_recall(predictions),
                         "decision_curve", decision_curve(rankings)));
}

void curves_add(const Predictions *predictions, const char *const *classes, json_t *merit)
{
    if (predictions->cohort->n_classes == 2)
        add_for_two(predictions, merit);
    for (size_t label = 0; predictions->width > 1 && label < predictions->width; label++) {
        g_autoptr(Predictions) view = predictions_against_rest(predictions, (int)label);
        add_for_two(view, json_object_get(json_object_get(merit, "per_class"), classes[label]));
    }
}
