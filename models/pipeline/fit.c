#include "models/pipeline/fit.h"

#include <math.h>

/* One inner fold of a search, and where its held-out scores go: a row for each candidate. */
typedef struct {
    const Recipe *recipe;
    Random random;
    const bool *held_out;
    Matrix *scores;
} Descent;

static bool record_scores(const Descent *descent, const Stage *learner, size_t candidate, const Cohort *held,
                          GError **error)
{
    double *scores = matrix_row(descent->scores, candidate);
    for (size_t i = 0, next = 0; next < held->n; i++)
        if (descent->held_out[i] && !chain_score(&learner, 1, &held->members[next++], (Remarks){0}, &scores[i], error))
            return false;
    return true;
}

/* Tries the candidates depth first, so that each prefix is fitted once and only one path is in memory. */
// NOLINTNEXTLINE(misc-no-recursion): one level for each part
static bool descend(const Descent *descent, size_t part, size_t prefix, const Cohort *training, const Cohort *held,
                    GError **error)
{
    const Recipe *recipe = descent->recipe;
    for (size_t s = 0; s < recipe->parts[part].settings->len; s++) {
        size_t candidate = prefix + s * recipe->parts[part].stride;
        g_autoptr(Stage) stage = part_fit(recipe, part, candidate, training, descent->random, error);
        if (!stage)
            return false;
        if (part + 1 == recipe->n_parts) {
            if (!record_scores(descent, stage, candidate, held, error))
                return false;
            continue;
        }
        g_autoptr(Cohort) next_training = stage_apply_all(stage, training, NULL, error);
        g_autoptr(Cohort) next_held = next_training ? stage_apply_all(stage, held, NULL, error) : NULL;
        if (!next_held || !descend(descent, part + 1, candidate, next_training, next_held, error))
            return false;
    }
    return true;
}

static double log_loss(const Ranking *ranking)
{
    double loss = 0;
    for (const Ranked *entry = ranking->at; entry < ranking->at + ranking->n; entry++) {
        double margin = entry->positive ? entry->score : -entry->score;
        loss += entry->weight * (fmax(-margin, 0) + log1p(exp(-fabs(margin))));
    }
    return loss / (ranking->totals[0] + ranking->totals[1]);
}

static Matrix *search(const Problem *problem, const Cohort *training, Random random, GError **error)
{
    g_autoptr(Split) split = plan_inner_split(problem->plan, training, random);
    g_autoptr(Matrix) scores = matrix_new(problem->recipe->n_candidates, training->n);
    for (size_t fold = 0; fold < split->n_folds; fold++) {
        g_autofree bool *kept = split_mask(split, training, fold, false);
        g_autofree bool *held_out = split_mask(split, training, fold, true);
        g_autoptr(Cohort) inner = cohort_select(training, kept);
        g_autoptr(Cohort) held = cohort_select(training, held_out);
        Descent descent = {problem->recipe, random_stream(random, "fold", fold), held_out, scores};
        if (!descend(&descent, problem->first, 0, inner, held, error))
            return NULL;
    }
    Matrix *table = matrix_new(scores->rows, 2);
    for (size_t c = 0; c < scores->rows; c++) {
        g_autoptr(Ranking) ranking = ranking_new(training, matrix_row(scores, c), NULL);
        matrix_row(table, c)[0] = ranking_auc(ranking, NULL);
        matrix_row(table, c)[1] = log_loss(ranking);
    }
    return table;
}

static size_t best_candidate(const Matrix *table)
{
    size_t best = 0;
    for (size_t c = 1; c < table->rows; c++) {
        double gain = matrix_row(table, c)[0] - matrix_row(table, best)[0];
        if (gain > 1e-12 || (gain > -1e-12 && matrix_row(table, c)[1] < matrix_row(table, best)[1]))
            best = c;
    }
    return best;
}

static Fit *fit_candidate(const Problem *problem, size_t candidate, const Cohort *training, Random random,
                          GError **error)
{
    g_autoptr(Fit) fit = g_new0(Fit, 1);
    fit->candidate = candidate;
    fit->stages = chain_new();
    Span parts = {problem->first, problem->recipe->n_parts - problem->first};
    fit->features = chain_fit(fit->stages, problem->recipe, parts, candidate, training, random, error);
    return fit->features ? g_steal_pointer(&fit) : NULL;
}

Fit *fit_new(const Problem *problem, const Cohort *training, Random random, GError **error)
{
    if (problem->recipe->n_candidates == 1)
        return fit_candidate(problem, 0, training, random, error);
    g_autoptr(Matrix) table = search(problem, training, random_stream(random, "search", 0), error);
    Fit *fit = table ? fit_candidate(problem, best_candidate(table), training, random, error) : NULL;
    if (fit)
        fit->search_table = g_steal_pointer(&table);
    return fit;
}

void fit_free(Fit *fit)
{
    if (!fit)
        return;
    g_clear_pointer(&fit->stages, g_ptr_array_unref);
    cohort_free(fit->features);
    matrix_free(fit->search_table);
    g_free(fit);
}

bool fit_score(const Fit *fit, const Cohort *cohort, const bool *wanted, double *scores, GError **error)
{
    for (size_t i = 0; i < cohort->n; i++)
        if ((!wanted || wanted[i]) && !chain_score((const Stage *const *)fit->stages->pdata, fit->stages->len,
                                                   &cohort->members[i], (Remarks){0}, &scores[i], error))
            return false;
    return true;
}

bool fit_calibrate(const Problem *problem, size_t candidate, const Cohort *training, Random random,
                   Calibration *calibration, GError **error)
{
    g_autoptr(Split) split = plan_inner_split(problem->plan, training, random);
    g_autoptr(Predictions) predictions = predictions_new(training, 1);
    for (size_t fold = 0; fold < split->n_folds; fold++) {
        g_autofree bool *kept = split_mask(split, training, fold, false);
        g_autofree bool *held_out = split_mask(split, training, fold, true);
        g_autoptr(Cohort) inner = cohort_select(training, kept);
        g_autoptr(Fit) fit = fit_candidate(problem, candidate, inner, random_stream(random, "fold", fold), error);
        if (!fit || !fit_score(fit, training, held_out, predictions->scores->data, error))
            return false;
    }
    *calibration = calibration_fit(predictions, false);
    return true;
}
