#include "models/pipeline/validation.h"

#include "models/base/parallel.h"

#include <math.h>

enum { MOST_SHUFFLES = 50 };

/* Its tasks are the final fit, then every fold of every repeat, then the permutations. */
typedef struct {
    const Problem *problem;
    const Cohort *cohort;
    Random random;
    GPtrArray *splits;
    size_t folds;
    Validation *validation;
    Progress progress;
    size_t fits_done, fits;
} Run;

Split *validation_split(const Plan *plan, const Cohort *cohort, size_t repeat, Random random)
{
    return plan_split(plan, cohort, random_stream(random, "split", repeat));
}

Fit *validation_fold(const Problem *problem, const Cohort *cohort, const Split *split, size_t fold, Random random,
                     double *scores, double *probabilities, GError **error)
{
    g_autofree bool *kept = split_mask(split, cohort, fold, false);
    g_autofree bool *held_out = split_mask(split, cohort, fold, true);
    g_autoptr(Cohort) training = cohort_select(cohort, kept);
    g_autoptr(Fit) fit = fit_new(problem, training, random, error);
    if (!fit || !fit_score(fit, cohort, held_out, scores, error))
        return NULL;
    g_clear_pointer(&fit->features, cohort_free);
    Calibration calibration = calibration_none();
    if (probabilities && problem->plan->nested_calibration &&
        !fit_calibrate(problem, fit->candidate, training, random_stream(random, "calibration", 0), &calibration, error))
        return NULL;
    for (size_t i = 0; probabilities && i < cohort->n; i++)
        if (held_out[i])
            probabilities[i] = calibration_probability(calibration, scores[i]);
    return g_steal_pointer(&fit);
}

static void count_fit(Run *run)
{
#pragma omp critical(validation_progress)
    progress_report(run->progress, (double)++run->fits_done / (double)run->fits);
}

static bool run_fold(Run *run, size_t index, GError **error)
{
    size_t repeat = index / run->folds;
    const Predictions *predictions = run->validation->predictions;
    g_autoptr(Fit) fit =
        validation_fold(run->problem, run->cohort, run->splits->pdata[repeat], index % run->folds,
                        random_stream(run->random, "fold", index), matrix_row(predictions->scores, repeat),
                        matrix_row(predictions->probabilities, repeat), error);
    if (!fit)
        return false;
#pragma omp atomic
    run->validation->chosen[fit->candidate]++;
    count_fit(run);
    return true;
}

/* Shuffles the labels until their split leaves every fold something of each class. NULL if that never happens. */
static Split *shuffle_and_split(const Plan *plan, const Cohort *cohort, Cohort *shuffled, Random random)
{
    for (size_t attempt = 0; attempt < MOST_SHUFFLES; attempt++) {
        memcpy(shuffled->members, cohort->members, cohort->n * sizeof(Member));
        permute_labels(shuffled, random_stream(random, "labels", attempt));
        g_autoptr(Split) split = validation_split(plan, shuffled, attempt, random);
        int label = 0;
        if (split_fewest_training(split, shuffled, &label) >= FEWEST_TRAINING_SUBJECTS)
            return g_steal_pointer(&split);
    }
    return NULL;
}

static bool run_permutation(Run *run, size_t index, GError **error)
{
    Random random = random_stream(run->random, "permutation", index);
    g_autoptr(Cohort) shuffled = cohort_select(run->cohort, NULL);
    g_autoptr(Split) split = shuffle_and_split(run->problem->plan, run->cohort, shuffled, random);
    g_autoptr(Predictions) predictions = predictions_new(shuffled, 1);
    for (size_t fold = 0; split && fold < split->n_folds; fold++) {
        g_autoptr(Fit) fit = validation_fold(run->problem, shuffled, split, fold, random_stream(random, "fold", fold),
                                             predictions->scores->data, NULL, error);
        if (!fit)
            return false;
        count_fit(run);
    }
    g_autoptr(Ranking) ranking = ranking_new(shuffled, predictions->scores->data, NULL);
    run->validation->null_aucs->data[index] = ranking_auc(ranking, NULL);
    return true;
}

static bool run_task(void *context, size_t task, GError **error)
{
    Run *run = context;
    size_t folds = run->splits->len * run->folds;
    if (task > folds)
        return run_permutation(run, task - folds - 1, error);
    if (task > 0)
        return run_fold(run, task - 1, error);
    run->validation->final = fit_new(run->problem, run->cohort, random_stream(run->random, "final", 0), error);
    count_fit(run);
    return run->validation->final != NULL;
}

Validation *validation_run(const Problem *problem, const Cohort *cohort, Random random, Progress progress,
                           GError **error)
{
    const Plan *plan = problem->plan;
    g_autoptr(Validation) validation = g_new0(Validation, 1);
    validation->predictions = predictions_new(cohort, plan->repeats);
    validation->chosen = g_new0(size_t, problem->recipe->n_candidates);
    validation->null_aucs = matrix_new(1, plan->permutations);
    g_autoptr(GPtrArray) splits = g_ptr_array_new_with_free_func(g_free);
    for (size_t repeat = 0; repeat < plan->repeats; repeat++)
        g_ptr_array_add(splits, validation_split(plan, cohort, repeat, random));
    size_t folds = ((const Split *)splits->pdata[0])->n_folds;
    Run run = {problem,  cohort, random,
               splits,   folds,  validation,
               progress, 0,      1 + folds * (plan->repeats + plan->permutations)};
    size_t tasks = 1 + folds * plan->repeats + plan->permutations;
    return parallel_for(tasks, run_task, &run, error) ? g_steal_pointer(&validation) : NULL;
}

void validation_free(Validation *validation)
{
    if (!validation)
        return;
    predictions_free(validation->predictions);
    matrix_free(validation->null_aucs);
    fit_free(validation->final);
    g_free(validation->chosen);
    g_free(validation);
}

double validation_permutation_p(const Validation *validation)
{
    const Matrix *null = validation->null_aucs;
    g_autoptr(GPtrArray) rankings = predictions_rank(validation->predictions, NULL);
    double observed = rankings_auc(rankings, NULL);
    double reached = 1;
    for (size_t i = 0; i < null->cols; i++)
        reached += !(null->data[i] < observed - 1e-12);
    return null->cols ? reached / (double)(null->cols + 1) : NAN;
}
