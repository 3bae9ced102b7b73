#include "models/pipeline/validation.h"

#include "models/base/parallel.h"
#include "models/stats/grades.h"
#include "models/stats/survey.h"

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

Fit *validation_fold(const Problem *problem, Fold fold, const Predictions *predictions, GError **error)
{
    const Cohort *cohort = predictions->cohort;
    g_autofree bool *kept = split_mask(fold.split, cohort, fold.fold, false);
    g_autofree bool *held_out = split_mask(fold.split, cohort, fold.fold, true);
    g_autoptr(Cohort) training = cohort_select(cohort, kept);
    g_autoptr(Fit) fit = fit_new(problem, training, fold.random, error);
    if (!fit || !fit_survey(fit, cohort, held_out, matrix_row(predictions->scores, fold.repeat), fold.distances, error))
        return NULL;
    Calibration calibration = calibration_none();
    if (fold.calibrates && problem->plan->nested_calibration && !cohort_regresses(cohort) &&
        !fit_calibrate(problem, fit->candidate, training, random_stream(fold.random, "calibration", 0), &calibration,
                       error))
        return NULL;
    if (fold.calibrates)
        predictions_calibrate(predictions, fold.repeat, held_out, calibration);
    return g_steal_pointer(&fit);
}

/* Puts each rival in the winner's place in turn. */
static bool score_rivals(const Run *run, Fold fold, const Fit *fit, GError **error)
{
    g_autofree bool *held_out = split_mask(fold.split, run->cohort, fold.fold, true);
    for (size_t option = 0; option < run->validation->rivals->len; option++) {
        const Predictions *predictions = run->validation->rivals->pdata[option];
        Stage *rival = fit_rival(run->problem, fit, option, fold.random, error);
        if (!rival)
            return false;
        g_ptr_array_remove_index(fit->stages, fit->stages->len - 1);
        g_ptr_array_add(fit->stages, rival);
        if (!fit_score(fit, run->cohort, held_out, matrix_row(predictions->scores, fold.repeat), error))
            return false;
        predictions_calibrate(predictions, fold.repeat, held_out, calibration_none());
    }
    return true;
}

static void count_fit(Run *run)
{
#pragma omp critical(validation_progress)
    progress_report(run->progress, (double)++run->fits_done / (double)run->fits);
}

static bool run_fold(Run *run, size_t index, GError **error)
{
    Validation *validation = run->validation;
    Fold fold = {run->splits->pdata[index / run->folds],
                 index % run->folds,
                 index / run->folds,
                 random_stream(run->random, "fold", index),
                 true,
                 index < run->folds ? validation->distances : NULL};
    g_autoptr(Fit) fit = validation_fold(run->problem, fold, validation->predictions, error);
    if (!fit || !score_rivals(run, fold, fit, error))
        return false;
    g_autofree bool *held_out = split_mask(fold.split, run->cohort, fold.fold, true);
    if (validation->learning && fold.repeat == 0)
        learning_add_fold(validation->learning, run->problem, fit, fold.fold, held_out,
                          random_stream(fold.random, "learning", 0));
#pragma omp critical(validation_tally)
    {
        validation->chosen[fit->candidate]++;
        const Stage *selector = chain_last_selector(fit->stages);
        for (char **name = selector ? selector->out->names : NULL; name && *name; name++)
            json_increment(validation->features, *name);
    }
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
        g_autoptr(Fit) fit = validation_fold(
            run->problem, (Fold){split, fold, 0, random_stream(random, "fold", fold), false, NULL}, predictions, error);
        if (!fit)
            return false;
        count_fit(run);
    }
    run->validation->null_aucs->data[index] = predictions_auc(predictions);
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

/* Without inner refits, a fold's scores are calibrated on the other folds'. That moves no call. */
static void calibrate_across_folds(const Run *run)
{
    const Predictions *predictions = run->validation->predictions;
    size_t width = predictions->width;
    g_autoptr(Predictions) others = predictions_new(run->cohort, 1);
    for (size_t index = 0; run->folds > 1 && index < run->splits->len * run->folds; index++) {
        size_t repeat = index / run->folds;
        g_autofree bool *held_out = split_mask(run->splits->pdata[repeat], run->cohort, index % run->folds, true);
        for (size_t cell = 0; cell < others->scores->cols; cell++)
            others->scores->data[cell] = held_out[cell / width] ? NAN : matrix_row(predictions->scores, repeat)[cell];
        Calibration calibration = calibration_fit(others);
        calibration.threshold = threshold_choose(others, calibration, run->problem->plan->threshold);
        predictions_calibrate(predictions, repeat, held_out, calibration);
    }
}

Validation *validation_run(const Problem *problem, const Cohort *cohort, Random random, Progress progress,
                           GError **error)
{
    const Plan *plan = problem->plan;
    g_autoptr(Validation) validation = g_new0(Validation, 1);
    validation->predictions = predictions_new(cohort, plan->repeats);
    validation->predictions->calls = matrix_new(plan->repeats, cohort->n);
    validation->distances = matrix_filled(cohort->n, N_DISTANCES, NAN);
    validation->rivals = g_ptr_array_new_with_free_func((GDestroyNotify)predictions_free);
    for (size_t options = recipe_learner(problem->recipe)->options->len;
         options > 1 && validation->rivals->len < options;)
        g_ptr_array_add(validation->rivals, predictions_new(cohort, plan->repeats));
    validation->features = json_object();
    validation->chosen = g_new0(size_t, problem->recipe->n_candidates);
    validation->null_aucs = matrix_new(1, plan->permutations);
    g_autoptr(GPtrArray) splits = g_ptr_array_new_with_free_func(g_free);
    for (size_t repeat = 0; repeat < plan->repeats; repeat++)
        g_ptr_array_add(splits, validation_split(plan, cohort, repeat, random));
    size_t folds = ((const Split *)splits->pdata[0])->n_folds;
    Run run = {problem,  cohort, random,
               splits,   folds,  validation,
               progress, 0,      1 + folds * (plan->repeats + plan->permutations)};
    validation->folds = folds * plan->repeats;
    validation->learning = plan->learning_curve ? learning_new(cohort, folds) : NULL;
    size_t tasks = 1 + folds * plan->repeats + plan->permutations;
    if (!parallel_for(tasks, run_task, &run, error))
        return NULL;
    if (!plan->nested_calibration && !cohort_regresses(cohort))
        calibrate_across_folds(&run);
    return g_steal_pointer(&validation);
}

void validation_free(Validation *validation)
{
    if (!validation)
        return;
    predictions_free(validation->predictions);
    matrix_free(validation->null_aucs);
    matrix_free(validation->distances);
    learning_free(validation->learning);
    fit_free(validation->final);
    g_ptr_array_unref(validation->rivals);
    json_decref(validation->features);
    g_free(validation->chosen);
    g_free(validation);
}

double validation_permutation_p(const Validation *validation)
{
    const Matrix *null = validation->null_aucs;
    double observed = predictions_auc(validation->predictions);
    double reached = 1;
    for (size_t i = 0; i < null->cols; i++)
        reached += !(null->data[i] < observed - 1e-12);
    return null->cols ? reached / (double)(null->cols + 1) : NAN;
}
