#include "models/pipeline/search.h"

#include "models/stats/grades.h"

/* A walk through the candidates. In an inner fold it scores the held-out members, into a row for each candidate;
 * without one, it tries the learner on the training members. */
typedef struct {
    const Recipe *recipe;
    Random random;
    const bool *held_out;
    Matrix *scores;
    const Split *split;
    Trial *trials;
} Descent;

static bool record_scores(const Descent *descent, size_t candidate, const Cohort *training, const Cohort *held,
                          GError **error)
{
    g_autoptr(Stage) learner =
        part_fit(descent->recipe, descent->recipe->n_parts - 1, candidate, training, descent->random, error);
    double *scores = matrix_row(descent->scores, candidate);
    for (size_t i = 0, next = 0; learner && next < held->n; i++)
        if (descent->held_out[i] && !stages_score((const Stage *const *)&learner, 1, &held->members[next++],
                                                  (Remarks){0}, &scores[i * learner->out->width], error))
            return false;
    return learner != NULL;
}

static bool try_learner(const Descent *descent, size_t candidate, const Cohort *features, GError **error)
{
    Setting setting = part_setting(recipe_learner(descent->recipe), candidate);
    return learner_try(setting.method, setting.params, features, descent->split, descent->random,
                       &descent->trials[candidate], error);
}

/* Depth first, so that each prefix is fitted once and only one path is in memory. */
// NOLINTNEXTLINE(misc-no-recursion): one level for each part
static bool descend(const Descent *descent, size_t part, size_t prefix, const Cohort *training, const Cohort *held,
                    GError **error)
{
    const Recipe *recipe = descent->recipe;
    bool is_learner = part + 1 == recipe->n_parts;
    if (is_learner && !held)
        return try_learner(descent, prefix, training, error);
    for (size_t s = 0; s < recipe->parts[part].settings->len; s++) {
        size_t candidate = prefix + s * recipe->parts[part].stride;
        if (is_learner) {
            if (!record_scores(descent, candidate, training, held, error))
                return false;
            continue;
        }
        g_autoptr(Stage) stage = part_fit(recipe, part, candidate, training, descent->random, error);
        g_autoptr(Cohort) next_training = stage ? stage_apply_all(stage, training, NULL, error) : NULL;
        g_autoptr(Cohort) next_held = next_training && held ? stage_apply_all(stage, held, NULL, error) : NULL;
        if (!next_training || (held && !next_held) ||
            !descend(descent, part + 1, candidate, next_training, next_held, error))
            return false;
    }
    return true;
}

static Trial *untried(size_t n)
{
    Trial *trials = g_new(Trial, n);
    for (size_t c = 0; c < n; c++)
        trials[c] = TRIAL_NONE;
    return trials;
}

Trial *search_nested(const Problem *problem, const Cohort *training, Random random, GError **error)
{
    g_autoptr(Split) split = plan_inner_split(problem->plan, training, random);
    g_autoptr(Predictions) predictions = predictions_new(training, problem->recipe->n_candidates);
    for (size_t fold = 0; fold < split->n_folds; fold++) {
        g_autofree bool *kept = split_mask(split, training, fold, false);
        g_autofree bool *held_out = split_mask(split, training, fold, true);
        g_autoptr(Cohort) inner = cohort_select(training, kept);
        g_autoptr(Cohort) held = cohort_select(training, held_out);
        Descent descent = {
            problem->recipe, random_stream(random, "fold", fold), held_out, predictions->scores, NULL, NULL};
        if (!descend(&descent, problem->first, 0, inner, held, error))
            return NULL;
    }
    g_autoptr(Matrix) grades = predictions_grade(predictions);
    Trial *trials = untried(grades->rows);
    for (size_t c = 0; c < grades->rows; c++)
        trials[c] = (Trial){matrix_row(grades, c)[0], matrix_row(grades, c)[1], NAN};
    return trials;
}

static bool rehearse(const Part *part, const Cohort *training, Random random, Trial *trials, size_t *best,
                     GError **error)
{
    for (size_t s = 0; s < part->settings->len; s++) {
        Setting setting = g_array_index(part->settings, Setting, s);
        g_autoptr(Stage) stage =
            stage_new(setting.method, setting.params, training->layout, training->n_classes, error);
        if (!stage)
            return false;
        stage->random = random;
        if (!setting.method->rehearse(stage, training, &trials[s * part->stride].davies_bouldin, error))
            return fail_within(error, "%s: ", setting.method->name);
        *best = trials[s * part->stride].davies_bouldin < trials[*best].davies_bouldin ? s * part->stride : *best;
    }
    return true;
}

Trial *search_steps(const Problem *problem, const Cohort *training, Random random, size_t *best, GError **error)
{
    const Recipe *recipe = problem->recipe;
    const Part *first = &recipe->parts[problem->first];
    size_t learners = recipe_learner(recipe)->settings->len;
    g_autofree Trial *trials = untried(recipe->n_candidates);
    *best = 0;
    if (first == recipe_learner(recipe))
        return g_steal_pointer(&trials);
    if (part_setting(first, 0).method->rehearse && first->stride == learners)
        return rehearse(first, training, random, trials, best, error) ? g_steal_pointer(&trials) : NULL;
    g_autoptr(Split) split = plan_inner_split(problem->plan, training, random);
    if (!descend(&(Descent){.recipe = recipe, .random = random, .split = split, .trials = trials}, problem->first, 0,
                 training, NULL, error))
        return NULL;
    for (size_t c = learners; c < recipe->n_candidates; c += learners)
        *best = trial_separates_better(trials[c], trials[*best]) ? c : *best;
    return g_steal_pointer(&trials);
}

bool search_learner(const Problem *problem, size_t winner, const Cohort *features, Random random, Trial *trials,
                    GError **error)
{
    g_autoptr(Split) split = plan_inner_split(problem->plan, features, random);
    Descent descent = {.recipe = problem->recipe, .random = random, .split = split, .trials = trials};
    for (size_t s = 0; s < recipe_learner(problem->recipe)->settings->len; s++)
        if (!try_learner(&descent, winner + s, features, error))
            return false;
    return true;
}

size_t search_best(const Trial *trials, Span among)
{
    size_t best = among.first;
    for (size_t c = best + 1; c < among.first + among.n; c++)
        best = !isnan(trials[c].grade) && trial_fits_better(trials[c], trials[best]) ? c : best;
    return best;
}
