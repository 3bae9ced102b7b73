#include "models/pipeline/fit.h"

#include "models/stats/survey.h"

/* The steps are chosen first, and then the learner on what they make. */
static bool fit_ranked(Fit *fit, const Problem *rest, Random random, GError **error)
{
    const Recipe *recipe = rest->recipe;
    Random searching = random_stream(random, "search", 0);
    size_t steps = recipe->n_parts - 1;
    fit->trials = search_steps(rest, fit->staged, searching, &fit->candidate, error);
    fit->features = fit->trials ? chain_fit(fit->stages, recipe, (Span){rest->first, steps - rest->first},
                                            fit->candidate, fit->staged, searching, error)
                                : NULL;
    if (!fit->features || !search_learner(rest, fit->candidate, fit->features, searching, fit->trials, error))
        return false;
    fit->candidate = search_best(fit->trials, (Span){fit->candidate, recipe_learner(recipe)->settings->len});
    g_autoptr(Cohort) seen =
        chain_fit(fit->stages, recipe, (Span){steps, 1}, fit->candidate, fit->features, random, error);
    return seen != NULL;
}

Fit *fit_candidate(const Problem *problem, size_t candidate, const Cohort *training, Random random, GError **error)
{
    const Recipe *recipe = problem->recipe;
    Problem rest = *problem;
    while (problem->plan->search != SEARCH_NESTED && rest.first + 1 < recipe->n_parts &&
           recipe->parts[rest.first].settings->len == 1)
        rest.first++;
    g_autoptr(Fit) fit = g_new0(Fit, 1);
    fit->stages = chain_new();
    fit->staged =
        chain_fit(fit->stages, recipe, (Span){problem->first, rest.first - problem->first}, 0, training, random, error);
    if (!fit->staged)
        return NULL;
    if (candidate == EVERY_CANDIDATE && problem->plan->search == SEARCH_RANKED)
        return fit_ranked(fit, &rest, random, error) ? g_steal_pointer(&fit) : NULL;
    if (candidate == EVERY_CANDIDATE &&
        !(fit->trials = search_nested(&rest, fit->staged, random_stream(random, "search", 0), error)))
        return NULL;
    fit->candidate = fit->trials ? search_best(fit->trials, (Span){0, recipe->n_candidates}) : candidate;
    fit->features = chain_fit(fit->stages, recipe, (Span){rest.first, recipe->n_parts - rest.first}, fit->candidate,
                              fit->staged, random, error);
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
    g_free(fit->trials);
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
    return part_fit(problem->recipe, problem->recipe->n_parts - 1, search_best(fit->trials, among), fit->features,
                    random, error);
}

bool fit_score(const Fit *fit, const Cohort *cohort, const bool *wanted, double *scores, GError **error)
{
    return fit_survey(fit, cohort, wanted, scores, NULL, error);
}

bool fit_survey(const Fit *fit, const Cohort *cohort, const bool *wanted, double *scores, Matrix *distances,
                GError **error)
{
    const Stage *const *stages = (const Stage *const *)fit->stages->pdata;
    size_t steps = fit->stages->len - 1;
    g_autoptr(Matrix) subspace =
        distances ? survey_subspace(fit->features, NULL, NULL, fit->features->layout->names) : NULL;
    for (size_t i = 0; i < cohort->n; i++) {
        Member member = cohort->members[i];
        if (wanted && !wanted[i])
            continue;
        g_autoptr(Matrix) features = steps ? stages_apply(stages, steps, &member, (Remarks){0}, error) : NULL;
        member.rows = steps ? features : member.rows;
        if (!member.rows ||
            !stages_score(stages + steps, 1, &member, (Remarks){0}, &scores[i * scores_for(cohort->n_classes)], error))
            return false;
        if (subspace)
            distances_measure(subspace, member.rows, matrix_row(distances, i));
    }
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
    *calibration = calibration_fit(predictions);
    calibration->threshold = threshold_choose(predictions, *calibration, problem->plan->threshold);
    return true;
}
