#include "models/stats/roc.h"

#include <math.h>

static int by_score(const void *a, const void *b)
{
    const Ranked *x = a;
    const Ranked *y = b;
    return x->score != y->score ? (x->score > y->score) - (x->score < y->score)
                                : (x->member > y->member) - (x->member < y->member);
}

Ranking *ranking_new(const Cohort *cohort, const double *scores, const bool *keep)
{
    Ranking *ranking = g_malloc0(sizeof(Ranking) + cohort->n * sizeof(Ranked));
    for (size_t i = 0; i < cohort->n; i++) {
        const Member *member = &cohort->members[i];
        ranking->subject_limit = MAX(ranking->subject_limit, member->subject + 1);
        if (!isnan(scores[i]) && (!keep || keep[i]))
            ranking->at[ranking->n++] = (Ranked){scores[i], 0, member->label == 1, member->subject, i};
    }
    g_autofree double *entries = g_new0(double, ranking->subject_limit);
    for (size_t i = 0; i < ranking->n; i++)
        entries[ranking->at[i].subject]++;
    for (Ranked *entry = ranking->at; entry < ranking->at + ranking->n; entry++) {
        entry->weight = 1 / entries[entry->subject];
        ranking->totals[entry->positive] += entry->weight;
    }
    qsort(ranking->at, ranking->n, sizeof(Ranked), by_score);
    return ranking;
}

/* A run of equal scores, with the weight of each class in it and before it. */
typedef struct {
    size_t first, end;
    double within[2], before[2];
} Run;

static bool next_run(const Ranking *ranking, const double *draws, Run *run)
{
    *run = (Run){run->end, run->end, {0, 0}, {run->before[0] + run->within[0], run->before[1] + run->within[1]}};
    for (; run->end < ranking->n && ranking->at[run->end].score == ranking->at[run->first].score; run->end++) {
        const Ranked *entry = &ranking->at[run->end];
        run->within[entry->positive] += entry->weight * (draws ? draws[entry->subject] : 1);
    }
    return run->end > run->first;
}

double ranking_auc(const Ranking *ranking, const double *draws)
{
    double ordered_pairs = 0;
    Run run = {0};
    while (next_run(ranking, draws, &run))
        ordered_pairs += run.within[1] * (run.before[0] + run.within[0] / 2);
    return ordered_pairs / (run.before[0] * run.before[1]);
}

/* Adds each subject's part in the AUC's error, so that their squares sum to its variance. */
static void add_influences(const Ranking *ranking, double sign, double *influence)
{
    const double *totals = ranking->totals;
    double auc = ranking_auc(ranking, NULL);
    for (Run run = {0}; next_run(ranking, NULL, &run);) {
        double placement[2] = {1 - (run.before[1] + run.within[1] / 2) / totals[1],
                               (run.before[0] + run.within[0] / 2) / totals[0]};
        for (const Ranked *entry = ranking->at + run.first; entry < ranking->at + run.end; entry++) {
            double total = totals[entry->positive];
            influence[entry->subject] +=
                sign * entry->weight * (placement[entry->positive] - auc) / sqrt(total * (total - 1));
        }
    }
}

double ranking_auc_difference_variance(const Ranking *ranking, const Ranking *other)
{
    if (ranking->totals[0] <= 1 || ranking->totals[1] <= 1)
        return NAN;
    g_autofree double *influence = g_new0(double, ranking->subject_limit);
    add_influences(ranking, 1, influence);
    if (other)
        add_influences(other, -1, influence);
    double variance = 0;
    for (size_t s = 0; s < ranking->subject_limit; s++)
        variance += influence[s] * influence[s];
    return variance;
}

double ranking_auc_variance(const Ranking *ranking)
{
    return ranking_auc_difference_variance(ranking, NULL);
}

double ranking_sensitivity_at(const Ranking *ranking, double false_positive_rate)
{
    double cleared = (1 - false_positive_rate) * ranking->totals[0] - 1e-9;
    for (Run run = {0}; cleared > 0 && next_run(ranking, NULL, &run);)
        if (run.before[0] + run.within[0] >= cleared) {
            double missed = run.before[1] + run.within[1] * (cleared - run.before[0]) / run.within[0];
            return round((1 - missed / ranking->totals[1]) * 1e6) / 1e6;
        }
    return 1;
}
