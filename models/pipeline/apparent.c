#include "models/pipeline/apparent.h"

#include "models/pipeline/validation.h"
#include "models/stats/kennard_stone.h"
#include "models/stats/merit.h"

#include <math.h>

enum { TRAINING, VALIDATION, TEST, N_SETS };

static const double TRAINING_SHARE = 0.7;

static Predictions *predict_all(const Fit *fit, const Cohort *cohort, GError **error)
{
    g_autoptr(Predictions) predictions = predictions_new(cohort, 1);
    if (!fit_score(fit, cohort, NULL, predictions->scores->data, error))
        return NULL;
    predictions_calibrate(predictions, 0, NULL, calibration_none());
    return g_steal_pointer(&predictions);
}

/* Of the subjects whose first member has this label and lies in the set, keeps the share that Kennard-Stone picks
 * first, and moves the rest on to the next set. A subject stands at the mean of that member's rows. */
static void divide(const Cohort *cohort, int label, int set, double share, int *set_of_subject)
{
    g_autofree bool *seen = g_new0(bool, cohort->n);
    g_autofree size_t *subjects = g_new(size_t, cohort->n);
    g_autoptr(Matrix) points = matrix_new(cohort->n, cohort->layout->width);
    size_t n = 0;
    for (const Member *member = cohort->members; member < cohort->members + cohort->n; member++) {
        if (!seen[member->subject] && member->label == label && set_of_subject[member->subject] == set) {
            g_autoptr(Matrix) mean = mean_row(&member->rows, 1);
            memcpy(matrix_row(points, n), mean->data, matrix_bytes(mean));
            subjects[n++] = member->subject;
        }
        seen[member->subject] = true;
    }
    if (n == 0)
        return;
    points->rows = n;
    g_autofree size_t *order = kennard_stone_order(points);
    size_t kept = set == TRAINING ? MAX((size_t)round(share * (double)n), FEWEST_TRAINING_SUBJECTS)
                                  : (size_t)floor(share * (double)n);
    for (size_t k = kept; k < n; k++)
        set_of_subject[subjects[order[k]]]++;
}

static bool *set_mask(const Cohort *cohort, const int *set_of_subject, int set)
{
    bool *mask = g_new(bool, cohort->n);
    for (size_t i = 0; i < cohort->n; i++)
        mask[i] = set_of_subject[cohort->members[i].subject] == set;
    return mask;
}

/* 70, 15 and 15 percent of each class. */
static json_t *kennard_stone(const Problem *problem, const Cohort *cohort, const char *const *classes, Random random,
                             GError **error)
{
    static const char *const names[N_SETS] = {"training", "validation", "test"};
    g_autofree int *set_of_subject = g_new0(int, cohort->n);
    for (int label = 0; label < (int)cohort->n_classes; label++) {
        divide(cohort, label, TRAINING, TRAINING_SHARE, set_of_subject);
        divide(cohort, label, VALIDATION, 0.5, set_of_subject);
    }
    g_autofree bool *trains = set_mask(cohort, set_of_subject, TRAINING);
    g_autoptr(Cohort) training = cohort_select(cohort, trains);
    g_autoptr(Fit) fit = fit_new(problem, training, random, error);
    g_autoptr(Predictions) predictions = fit ? predict_all(fit, cohort, error) : NULL;
    if (!predictions)
        return NULL;
    json_t *sets = json_object();
    for (int set = 0; set < N_SETS; set++) {
        g_autofree bool *mask = set_mask(cohort, set_of_subject, set);
        if (memchr(mask, true, cohort->n))
            json_object_set_new(sets, names[set], merit_describe(predictions, mask, classes));
    }
    return sets;
}

static json_t *resubstitution(const Fit *final, const Cohort *cohort, const char *const *classes, GError **error)
{
    g_autoptr(Predictions) predictions = predict_all(final, cohort, error);
    return predictions ? merit_describe(predictions, NULL, classes) : NULL;
}

json_t *apparent_describe(const Problem *problem, const Cohort *cohort, const Fit *final, const char *const *classes,
                          Random random, GError **error)
{
    g_autoptr(json_t) apparent = json_object();
    const json_t *wanted = json_object_get(problem->plan->fields, "apparent");
    for (size_t i = 0; i < json_array_size(wanted); i++) {
        const char *protocol = json_string_value(json_array_get(wanted, i));
        if (json_object_get(apparent, protocol))
            continue;
        json_t *figures = g_str_equal(protocol, "resubstitution")
                              ? resubstitution(final, cohort, classes, error)
                              : kennard_stone(problem, cohort, classes, random, error);
        if (!figures)
            return NULL;
        json_object_set_new(apparent, protocol, figures);
    }
    return g_steal_pointer(&apparent);
}
