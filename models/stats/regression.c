#include "models/stats/regression.h"

#include "models/base/order.h"
#include "models/stats/confusion.h"
#include "models/stats/distributions.h"

#include <math.h>

enum { R, R_SQUARED, RMSE, MAE, N_FIGURES };
enum { DRAWS = 1000 };
static const double COVERAGE = 0.95;

/* `draws`, if given, says how often each subject counts. */
static void measure(const Cohort *cohort, const Ranking *ranking, const double *draws, double *figures)
{
    double weight = 0;
    double means[2] = {0};
    double squares[2] = {0};
    double joint = 0;
    double errors[2] = {0};
    for (const Ranked *entry = ranking->at; entry < ranking->at + ranking->n; entry++) {
        double own = entry->weight * (draws ? draws[entry->subject] : 1);
        double pair[2] = {entry->score, cohort->members[entry->member].target};
        if (own == 0)
            continue;
        double gaps[2] = {pair[0] - means[0], pair[1] - means[1]};
        double share = own / (weight += own);
        for (size_t k = 0; k < 2; k++) {
            means[k] += share * gaps[k];
            squares[k] += own * (1 - share) * gaps[k] * gaps[k];
        }
        joint += own * (1 - share) * gaps[0] * gaps[1];
        errors[0] += own * (pair[0] - pair[1]) * (pair[0] - pair[1]);
        errors[1] += own * fabs(pair[0] - pair[1]);
    }
    figures[R] = squares[1] > 0 ? joint / sqrt(squares[0] * squares[1]) : NAN;
    figures[R_SQUARED] = squares[1] > 0 ? 1 - errors[0] / squares[1] : NAN;
    figures[RMSE] = sqrt(errors[0] / weight);
    figures[MAE] = errors[1] / weight;
}

Matrix *regression_grade(const Predictions *predictions)
{
    g_autoptr(GPtrArray) rankings = predictions_rank(predictions, NULL);
    Matrix *grades = matrix_new(rankings->len, 2);
    for (size_t r = 0; r < rankings->len; r++) {
        double figures[N_FIGURES];
        measure(predictions->cohort, rankings->pdata[r], NULL, figures);
        memcpy(matrix_row(grades, r), (double[]){figures[R_SQUARED], figures[RMSE] * figures[RMSE]},
               2 * sizeof(double));
    }
    return grades;
}

static void measure_all(const Cohort *cohort, const GPtrArray *rankings, const double *draws, double *figures)
{
    Mean means[N_FIGURES] = {0};
    for (size_t r = 0; r < rankings->len; r++) {
        measure(cohort, rankings->pdata[r], draws, figures);
        for (size_t f = 0; f < N_FIGURES; f++)
            mean_add(&means[f], figures[f]);
    }
    for (size_t f = 0; f < N_FIGURES; f++)
        figures[f] = mean_value(means[f]);
}

/* The larger of the errors' own quantile and what Student's t expects of a normal error, which rules in small cohorts.
 */
static double prediction_reach(const Cohort *cohort, const GPtrArray *rankings, double rmse, double subjects)
{
    g_autoptr(GArray) errors = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t r = 0; r < rankings->len; r++) {
        const Ranking *ranking = rankings->pdata[r];
        for (const Ranked *entry = ranking->at; entry < ranking->at + ranking->n; entry++) {
            double error = fabs(entry->score - cohort->members[entry->member].target);
            g_array_append_val(errors, error);
        }
    }
    return fmax(quantile_in_place((void *)errors->data, errors->len, fmin(COVERAGE * (1 + 1 / subjects), 1)),
                rmse * student_quantile((1 + COVERAGE) / 2, subjects));
}

/* A row for each figure, with its value in each draw. */
static Matrix *bootstrap(const Cohort *cohort, const GPtrArray *rankings, const GArray *subjects)
{
    Matrix *drawn = matrix_new(N_FIGURES, DRAWS);
    Random random = random_seeded(1);
    for (size_t d = 0; d < DRAWS; d++) {
        g_autofree double *draws = g_new0(double, ((const Ranking *)rankings->pdata[0])->subject_limit);
        for (size_t s = 0; s < subjects->len; s++)
            draws[g_array_index(subjects, size_t, random_below(&random, subjects->len))]++;
        double figures[N_FIGURES];
        measure_all(cohort, rankings, draws, figures);
        for (size_t f = 0; f < N_FIGURES; f++)
            matrix_row(drawn, f)[d] = figures[f];
    }
    return drawn;
}

static json_t *widened(double value, double *draws, Range limits, double widening)
{
    size_t n = 0;
    for (size_t d = 0; d < DRAWS; d++)
        n += isfinite(draws[n] = draws[d]) != 0;
    if (n < DRAWS / 2)
        return estimate_describe(value, NAN, NAN);
    return estimate_describe(value,
                             fmax(value - widening * fmax(value - quantile_in_place(draws, n, 0.025), 0), limits.low),
                             fmin(value + widening * fmax(quantile_in_place(draws, n, 0.975) - value, 0), limits.high));
}

json_t *regression_describe(const Predictions *predictions, const bool *keep)
{
    static const char *const names[N_FIGURES] = {"r", "r_squared", "rmse", "mae"};
    static const Range limits[N_FIGURES] = {{-1, 1}, {-INFINITY, 1}, {0, INFINITY}, {0, INFINITY}};
    const Cohort *cohort = predictions->cohort;
    g_autoptr(GPtrArray) rankings = predictions_rank(predictions, keep);
    g_autoptr(GArray) subjects = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autofree bool *seen = g_new0(bool, ((const Ranking *)rankings->pdata[0])->subject_limit);
    for (size_t i = 0; i < cohort->n; i++)
        if ((!keep || keep[i]) && !seen[cohort->members[i].subject]) {
            seen[cohort->members[i].subject] = true;
            g_array_append_val(subjects, cohort->members[i].subject);
        }
    double figures[N_FIGURES];
    measure_all(cohort, rankings, NULL, figures);
    g_autoptr(Matrix) drawn = bootstrap(cohort, rankings, subjects);
    size_t scored = rankings_count_subjects(rankings);
    json_t *merit = json_pack("{so}", "n_subjects", json_count(scored));
    for (size_t f = 0; f < N_FIGURES; f++)
        json_object_set_new(merit, names[f],
                            widened(figures[f], matrix_row(drawn, f), limits[f], predictions->widening));
    json_object_set_new(
        merit, "prediction_interval",
        json_pack("{sf so}", "level", COVERAGE, "reach",
                  json_figure(scored ? prediction_reach(cohort, rankings, figures[RMSE], (double)scored) : NAN)));
    return merit;
}
