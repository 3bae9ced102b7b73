#include "models/learners/trial.h"

#include "models/stats/grades.h"
#include "models/stats/separation.h"

bool learner_try(const Method *learner, json_t *params, const Cohort *cohort, const Split *split, Random random,
                 Trial *trial, GError **error)
{
    g_autoptr(Predictions) predictions = predictions_new(cohort, 1);
    for (size_t fold = 0; fold < split->n_folds; fold++) {
        g_autofree bool *kept = split_mask(split, cohort, fold, false);
        g_autoptr(Cohort) training = cohort_select(cohort, kept);
        g_autoptr(Stage) stage = stage_fit(learner, params, training, random_stream(random, "fold", fold), error);
        for (size_t i = 0; i < cohort->n; i++)
            if (!stage || (!kept[i] && !stages_score((const Stage *const *)&stage, 1, &cohort->members[i], (Remarks){0},
                                                     predictions->scores->data + i * predictions->width, error)))
                return false;
    }
    g_autoptr(Matrix) grades = predictions_grade(predictions);
    *trial = (Trial){grades->data[0], grades->data[1], davies_bouldin(cohort)};
    return true;
}

static bool beats(double grade, double tie_break, double other_grade, double other_tie_break)
{
    return isnan(other_grade) || grade > other_grade + 1e-12 ||
           (grade > other_grade - 1e-12 && tie_break < other_tie_break);
}

bool trial_separates_better(Trial trial, Trial other)
{
    return beats(trial.grade, trial.davies_bouldin, other.grade, other.davies_bouldin);
}

bool trial_fits_better(Trial trial, Trial other)
{
    return beats(trial.grade, trial.loss, other.grade, other.loss);
}
