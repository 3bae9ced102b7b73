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
        if (descent->held_out[i] &&
            !chain_score(&learner, 1, &held->members[next++], (Remarks){0}, &scores[i * learner->out->width], error))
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

static Matrix *search(const Problem *problem, size_t first, const Cohort *training, Random random, GError **error)
{
    g_autoptr(Split) split = plan_inner_split(problem->plan, training, random);
    g_autoptr(Predictions) predictions = predictions_new(training, problem->recipe->n_candidates);
    for (size_t fold = 0; fold < split->n_folds; fold++) {
        g_autofree bool *kept = split_mask(split, training, fold, false);
        g_autofree bool *held_out = split_mask(split, training, fold, true);
        g_autoptr(Cohort) inner = cohort_select(training, kept);
        g_autoptr(Cohort) held = cohort_select(training, held_out);
        Descent descent = {problem->recipe, random_stream(random, "fold", fold), held_out, predictions->scores};
        if (!descend(&descent, first, 0, inner, held, error))
            return NULL;
    }
    return predictions_grade(predictions);
}

static size_t best_candidate(const Matrix *table, Span among)
{
    size_t best = among.first;
    for (size_t c = best + 1; c < among.first + among.n; c++) {
        double gain = matrix_row(table, c)[0] - matrix_row(table, best)[0];
        if (gain > 1e-12 || (gain > -1e-12 && matrix_row(table, c)[1] < matrix_row(table, best)[1]))
            best = c;
    }
    return best;
}

/* With EVERY_CANDIDATE, it searches. */
static Fit *fit_candidate(const Problem *problem, size_t candidate, const Cohort *training, Random random,
                          GError **error)
{
    const Recipe *recipe = problem->recipe;
    size_t first = problem->first;
    while (problem->plan->staged_search && first + 1 < recipe->n_parts && recipe->parts[first].settings->len == 1)
        first++;
    g_autoptr(Fit) fit = g_new0(Fit, 1);
    fit->stages = chain_new();
    fit->staged =
        chain_fit(fit->stages, recipe, (Span){problem->first, first - problem->first}, 0, training, random, error);
    if (!fit->staged)
        return NULL;
    if (candidate == EVERY_CANDIDATE &&
        !(fit->search_table = search(problem, first, fit->staged, random_stream(random, "search", 0), error)))
        return NULL;
    fit->candidate = fit->search_table ? best_candidate(fit->search_table, (Span){0, recipe->n_candidates}) : candidate;
    fit->features = chain_fit(fit->stages, recipe, (Span){first, recipe->n_parts - first}, fit->candidate, fit->staged,
                              random, error);
    return fit->features ? g_steal_pointer(&fit) : NULL;
}

Fit *fit_new(const Problem *problem, const Cohort *training, Random random, GError **error)
{
    return fit_candidate(problem, problem->recipe->n_candidates > 1 ? EVERY_CANDIDATE : 0, training, random, error);
}

void fit_free(Fit *fit)
{
    if (!fit)
        return;
    g_clear_pointer(&fit->stages, g_ptr_array_unref);
    cohort_free(fit->features);
    cohort_free(fit->staged);
    matrix_free(fit->search_table);
    g_free(fit);
}

Stage *fit_rival(const Problem *problem, const Fit *fit, size_t option, Random random, GError **error)
{
    const Part *learner = recipe_learner(problem->recipe);
    Span among = {fit->candidate - fit->candidate % learner->settings->len, 0};
    for (size_t s = 0; s < learner->settings->len; s++) {
        among.first += part_setting(learner, s).option < option;
        among.n += part_setting(learner, s).option == option;
    }
    return part_fit(problem->recipe, problem->recipe->n_parts - 1, best_candidate(fit->search_table, among),
                    fit->features, random, error);
}

bool fit_score(const Fit *fit, const Cohort *cohort, const bool *wanted, double *scores, GError **error)
{
    for (size_t i = 0; i < cohort->n; i++)
        if ((!wanted || wanted[i]) &&
            !chain_score((const Stage *const *)fit->stages->pdata, fit->stages->len, &cohort->members[i], (Remarks){0},
                         &scores[i * scores_for(cohort->n_classes)], error))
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
