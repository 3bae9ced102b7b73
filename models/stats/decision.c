#include "models/stats/decision.h"

#include "models/stats/confusion.h"

#include <math.h>

static const char *const rule_names[] = {"probability", "youden", "sensitivity", "specificity", "boundary"};

bool threshold_rule_parse(const json_t *given, ThresholdRule *rule, GError **error)
{
    *rule = given ? (ThresholdRule){RULE_PROBABILITY, json_number_value(given)} : THRESHOLD_AT_HALF;
    if (g_strcmp0(json_string_value(given), rule_names[RULE_YOUDEN]) == 0)
        *rule = (ThresholdRule){RULE_YOUDEN, 0.5};
    for (RuleKind kind = RULE_SENSITIVITY; kind <= RULE_SPECIFICITY && json_object_size(given) == 1; kind++)
        if (json_object_get(given, rule_names[kind]))
            *rule = (ThresholdRule){kind, json_get_number(given, rule_names[kind])};
    return (rule->value > 0 && rule->value < 1) ||
           fail(error, ERROR_INVALID,
                "`threshold` is a probability, \"youden\", {\"sensitivity\": S} or {\"specificity\": S}, with "
                "numbers between 0 and 1");
}

json_t *threshold_describe(ThresholdRule rule, double probability)
{
    return json_pack("{ss sf so*}", "rule", rule_names[rule.kind], "probability", probability, "required",
                     rule.kind == RULE_SENSITIVITY || rule.kind == RULE_SPECIFICITY ? json_real(rule.value) : NULL);
}

/* All repeats in one ranking by the probability of a class, whose members are its positives. A subject weighs one in
 * each repeat that scored it, and `subjects` gets the number in that class. */
static Ranking *pool(const Predictions *predictions, Calibration calibration, int label, double *subjects)
{
    const Cohort *cohort = predictions->cohort;
    size_t width = predictions->width;
    size_t repeats = predictions->scores->rows;
    g_autoptr(Cohort) all = cohort_new(cohort->layout, repeats * cohort->n);
    g_autofree double *chances = g_new(double, all->n);
    g_autofree double *own = g_new(double, width);
    size_t stride = 0; /* a fold's subjects keep the numbers that they have in the whole cohort */
    for (size_t i = 0; i < cohort->n; i++)
        stride = MAX(stride, cohort->members[i].subject + 1);
    g_autofree bool *counted = g_new0(bool, stride);
    for (size_t cell = 0; cell < repeats * cohort->n && cohort->n > 0; cell++) {
        const Member *member = &cohort->members[cell % cohort->n];
        calibration_apply(calibration, predictions->scores->data + cell * width, width, own);
        chances[cell] = width > 1 ? own[label] : label ? *own : 1 - *own;
        all->members[cell] =
            (Member){.subject = cell / cohort->n * stride + member->subject, .label = member->label == label};
        if (member->label == label && !isnan(*own) && !counted[member->subject]) {
            counted[member->subject] = true;
            ++*subjects;
        }
    }
    return ranking_new(all, chances, NULL);
}

/* The probability of a class that a new subject of it falls below with at most that chance; or where the class is too
 * small for that, with `lowest` the least that was seen, and otherwise 0. */
static double lower_limit(const Predictions *predictions, Calibration calibration, int label, double chance,
                          bool lowest)
{
    double subjects = 0;
    g_autoptr(Ranking) ranking = pool(predictions, calibration, label, &subjects);
    double rank = floor(chance * (subjects + 1) + 1e-9);
    double left = (rank - 0.5) / subjects * ranking->totals[1];
    for (const Ranked *entry = ranking->at; (rank > 0 || lowest) && entry < ranking->at + ranking->n; entry++)
        if (entry->positive && (left -= entry->weight) < 0)
            return entry->score;
    return 0;
}

/* Midway between the two neighbours that part the classes best. */
static double youden_threshold(const Predictions *predictions, Calibration calibration)
{
    g_autoptr(Ranking) ranking = pool(predictions, calibration, 1, &(double){0});
    double threshold = 0.5;
    double best = 0;
    double index = 0;
    for (const Ranked *entry = ranking->at; entry + 1 < ranking->at + ranking->n; entry++) {
        index += (entry->positive ? -1 : 1) * entry->weight / ranking->totals[entry->positive];
        if (entry[1].score > entry->score && index > best + 1e-12) {
            best = index;
            threshold = (entry->score + entry[1].score) / 2;
        }
    }
    return threshold;
}

double threshold_choose(const Predictions *predictions, Calibration calibration, ThresholdRule rule)
{
    if (rule.kind == RULE_BOUNDARY)
        return calibration_probability(calibration, 0);
    if (rule.kind == RULE_SENSITIVITY)
        return lower_limit(predictions, calibration, 1, 1 - rule.value, true);
    if (rule.kind == RULE_SPECIFICITY)
        return 1 - lower_limit(predictions, calibration, 0, 1 - rule.value, true) + 2 * DBL_EPSILON;
    return rule.kind == RULE_YOUDEN ? youden_threshold(predictions, calibration) : rule.value;
}

double conformal_floor(const Predictions *predictions, Calibration calibration, int label, double coverage)
{
    return lower_limit(predictions, calibration, label, 1 - coverage, false);
}

double probability_at_prevalence(double probability, double assumed, double prevalence)
{
    double ill = probability * prevalence / assumed;
    return prevalence == assumed ? probability : ill / (ill + (1 - probability) * (1 - prevalence) / (1 - assumed));
}

/* After a test with that likelihood ratio. An infinite one is null; so is an undefined one, which `known` tells apart.
 */
static double chance_after(const json_t *ratio, const char *part, double prevalence, bool known)
{
    double odds = json_get_number(ratio, part) * prevalence / (1 - prevalence);
    return !known ? NAN : isnan(odds) ? 1 : odds / (1 + odds);
}

json_t *predictive_values_at(const json_t *merit, double prevalence)
{
    const json_t *up = json_object_get(merit, "lr_positive");
    const json_t *down = json_object_get(merit, "lr_negative");
    bool positives = !isnan(json_get_number(json_object_get(merit, "ppv"), "value"));
    bool negatives = !isnan(json_get_number(json_object_get(merit, "npv"), "value"));
    return json_pack("{so so}", "ppv",
                     estimate_describe(chance_after(up, "value", prevalence, positives),
                                       chance_after(up, "low", prevalence, positives),
                                       chance_after(up, "high", prevalence, positives)),
                     "npv",
                     estimate_describe(1 - chance_after(down, "value", prevalence, negatives),
                                       1 - chance_after(down, "high", prevalence, negatives),
                                       1 - chance_after(down, "low", prevalence, negatives)));
}
