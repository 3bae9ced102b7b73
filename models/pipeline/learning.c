#include "models/pipeline/learning.h"

#include "models/stats/grades.h"

#include <math.h>

/* Size s trains on s + 1 quarters. The column after them has the whole fold. */
enum { N_SIZES = 2, QUARTERS = 4, FEWEST_IN_A_CLASS = 5 };

Learning *learning_new(const Cohort *cohort, size_t folds)
{
    return g_memdup2(&(Learning){predictions_new(cohort, N_SIZES), matrix_filled(folds, N_SIZES + 1, NAN)},
                     sizeof(Learning));
}

void learning_free(Learning *learning)
{
    if (!learning)
        return;
    predictions_free(learning->predictions);
    matrix_free(learning->subjects);
    g_free(learning);
}

static bool is_enough(const Cohort *cohort, const Cohort *training, const bool *keep)
{
    for (int label = 0; label < (int)cohort->n_classes; label++)
        if (cohort_count_subjects(training, label, keep) < (cohort_regresses(cohort) ? 2 : 1) * FEWEST_IN_A_CLASS)
            return false;
    return true;
}

void learning_add_fold(const Learning *learning, const Problem *problem, const Fit *fit, size_t fold,
                       const bool *held_out, Random random)
{
    const Cohort *cohort = learning->predictions->cohort;
    g_autofree bool *keep = g_new(bool, cohort->n);
    for (size_t i = 0; i < cohort->n; i++)
        keep[i] = !held_out[i];
    g_autoptr(Cohort) training = cohort_select(cohort, keep);
    double *subjects = matrix_row(learning->subjects, fold);
    subjects[N_SIZES] = (double)cohort_count_subjects(training, -1, NULL);
    g_autoptr(Split) quarters = split_stratified(training, QUARTERS, random);
    for (size_t size = 0; size < N_SIZES && size + 1 < quarters->n_folds; size++) {
        for (size_t i = 0; i < training->n; i++)
            keep[i] = quarters->fold[i] <= size;
        g_autoptr(Cohort) part = is_enough(cohort, training, keep) ? cohort_select(training, keep) : NULL;
        g_autoptr(Fit) smaller = part ? fit_candidate(problem, fit->candidate, part, random, NULL) : NULL;
        if (smaller && fit_score(smaller, cohort, held_out, matrix_row(learning->predictions->scores, size), NULL))
            subjects[size] = (double)cohort_count_subjects(part, -1, NULL);
    }
}

json_t *learning_describe(const Learning *learning, const Predictions *whole)
{
    g_autoptr(Matrix) grades = predictions_grade(learning->predictions);
    g_autoptr(Matrix) final = predictions_grade(whole);
    json_t *curve = json_array();
    for (size_t size = 0; size <= N_SIZES; size++) {
        double subjects = 0;
        for (size_t fold = 0; fold < learning->subjects->rows; fold++)
            subjects += matrix_row(learning->subjects, fold)[size] / (double)learning->subjects->rows;
        if (!isnan(subjects))
            json_array_append_new(curve,
                                  json_pack("{so so}", "n_subjects", json_count((size_t)round(subjects)),
                                            cohort_regresses(whole->cohort) ? "r_squared" : "auc",
                                            json_figure(size < N_SIZES ? *matrix_row(grades, size) : *final->data)));
    }
    return curve;
}
