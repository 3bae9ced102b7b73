#include "models/stats/bootstrap.h"
#include "models/stats/calibration.h"
#include "models/stats/confusion.h"
#include "tests/unit/support.h"

#include <math.h>

static const char *const classes[] = {"control", "case"};

static double value_of(const json_t *figures, const char *name)
{
    return json_get_number(json_object_get(figures, name), "value");
}

/* The test sets that the published studies imply, with the figures that they print. */
Test(merit, reproduces_the_published_confusion_matrices)
{
    static const struct {
        Confusion counts;
        const char *figures;
        double tolerance;
    } published[] = {
        {{10, 2, 0, 22},
         "{'accuracy': 0.9412, 'f2': 0.8621, 'mcc': 0.8740, 'youden': 0.8333, 'lr_positive': null,"
         " 'lr_negative': 0.1667, 'test_effectiveness': null}",
         5e-5},
        {{11, 1, 1, 21},
         "{'accuracy': 0.9412, 'f2': 0.9167, 'mcc': 0.8712, 'youden': 0.8712, 'lr_negative': 0.0873,"
         " 'test_effectiveness': 3.0006}",
         5e-5},
        {{11, 1, 1, 21}, "{'lr_positive': 20.17}", 5e-3},
        {{36, 9, 3, 37}, "{'sensitivity': 0.8, 'specificity': 0.925, 'accuracy': 0.8588}", 5e-5},
        {{18, 1, 3, 14}, "{'accuracy': 0.89, 'f1': 0.90, 'mcc': 0.78, 'ppv': 0.86, 'sensitivity': 0.95}", 5e-3},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(published); i++) {
        g_autoptr(json_t) figures = confusion_describe(published[i].counts);
        g_autoptr(json_t) expected = parse(published[i].figures);
        const char *name = NULL;
        json_t *value = NULL;
        json_object_foreach (expected, name, value)
            if (json_is_null(value))
                cr_expect(json_is_null(json_object_get(json_object_get(figures, name), "value")), "%s", name);
            else
                cr_expect_float_eq(value_of(figures, name), json_number_value(value), published[i].tolerance, "%s",
                                   name);
    }
}

/* Alternating classes, whose scores are the log-odds of two unit normals that lie `gap` apart. */
static Predictions *normal_predictions(Cohort *cohort, double gap, guint64 seed)
{
    Random random = random_seeded(seed);
    Predictions *predictions = predictions_new(cohort, 1);
    for (size_t i = 0; i < cohort->n; i++) {
        predictions->cohort->members[i] = (Member){.subject = i, .group = i, .label = (int)(i % 2)};
        predictions->scores->data[i] = gap * (random_normal(&random) + gap * ((double)(i % 2) - 0.5));
        predictions->probabilities->data[i] = calibration_probability(calibration_none(), predictions->scores->data[i]);
    }
    return predictions;
}

static Cohort *blank_cohort(size_t n)
{
    g_autoptr(Layout) layout = layout_numbered("x", 1);
    return cohort_new(layout, n);
}

Test(merit, a_subject_with_many_visits_weighs_no_more)
{
    g_autoptr(Cohort) cohort = blank_cohort(30);
    g_autoptr(Predictions) predictions = normal_predictions(cohort, 1, 1);
    bool first_twenty[30] = {0};
    memset(first_twenty, true, 20);
    for (size_t i = 20; i < 30; i++) {
        predictions->cohort->members[i] = predictions->cohort->members[3];
        predictions->scores->data[i] = predictions->scores->data[3];
        predictions->probabilities->data[i] = predictions->probabilities->data[3];
    }
    g_autoptr(json_t) once = merit_describe(predictions, first_twenty, classes);
    g_autoptr(json_t) often = merit_describe(predictions, NULL, classes);
    cr_expect_eq(json_get_count(often, "n_subjects"), 20);
    cr_expect(json_equal(json_object_get(once, "confusion"), json_object_get(often, "confusion")));
    cr_expect_float_eq(value_of(once, "brier"), value_of(often, "brier"), 1e-12);
    cr_expect_float_eq(json_get_number(json_object_get(once, "auc"), "low"),
                       json_get_number(json_object_get(often, "auc"), "low"), 1e-12);
}

Test(merit, perfect_separation_still_leaves_doubt)
{
    g_autoptr(Cohort) cohort = blank_cohort(12);
    g_autoptr(Predictions) predictions = normal_predictions(cohort, 20, 1);
    g_autoptr(json_t) merit = merit_describe(predictions, NULL, classes);
    cr_expect_eq(value_of(merit, "auc"), 1);
    cr_expect_lt(json_get_number(json_object_get(merit, "auc"), "low"), 0.8);
}

Test(calibration, recovers_true_log_odds_from_distorted_scores)
{
    g_autoptr(Cohort) cohort = blank_cohort(20000);
    g_autoptr(Predictions) predictions = normal_predictions(cohort, 1.5, 2);
    for (size_t i = 0; i < cohort->n; i++)
        predictions->scores->data[i] = 40 * predictions->scores->data[i] + 10;
    predictions->scores->data[0] = 1e7; /* one absurd score on the wrong side */
    Calibration calibration = calibration_fit(predictions);
    for (int odds = -2; odds <= 2; odds++)
        cr_expect_float_eq(calibration_probability(calibration, 40 * odds + 10), 1 / (1 + exp(-odds)), 0.025);
    cr_expect_float_eq(calibration_probability(calibration, calibration_boundary(calibration)), 0.5, 1e-12);
}

Test(calibration, never_turns_the_scores_round)
{
    g_autoptr(Cohort) cohort = blank_cohort(200);
    g_autoptr(Predictions) predictions = normal_predictions(cohort, 2, 3);
    for (size_t i = 0; i < cohort->n; i++)
        predictions->scores->data[i] *= -1;
    Calibration calibration = calibration_fit(predictions);
    cr_expect_gt(calibration.slope, 0);
    cr_expect_float_eq(calibration_probability(calibration, 5), 0.5, 0.01);
}

/* The cases fall into two subgroups that share all controls; those of the first get `boost` added. */
static double subgroup_p(double boost, guint64 seed)
{
    g_autoptr(Cohort) cohort = blank_cohort(120);
    g_autoptr(Predictions) predictions = normal_predictions(cohort, 0.7, seed);
    bool first[120];
    bool second[120];
    for (size_t i = 0; i < 120; i++) {
        first[i] = i % 4 != 3;
        second[i] = i % 4 != 1;
        predictions->scores->data[i] += i % 4 == 1 ? boost : 0;
    }
    return bootstrap_auc_difference(predictions, first, second, random_seeded(seed)).p;
}

Test(bootstrap, finds_a_real_difference_and_seldom_a_false_one)
{
    cr_expect_lt(subgroup_p(2, 1), 0.001);
    int under_a_twentieth = 0;
    int under_half = 0;
    for (guint64 seed = 0; seed < 60; seed++) {
        double p = subgroup_p(0, seed);
        under_a_twentieth += p < 0.05;
        under_half += p < 0.5;
    }
    cr_expect_leq(under_a_twentieth, 8);
    cr_expect(under_half >= 20 && under_half <= 40, "%d of 60 under a half", under_half);
}
