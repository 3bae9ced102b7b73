#include "models/stats/survey.h"

#include "models/base/order.h"
#include "models/base/parallel.h"
#include "models/numerics/linalg.h"
#include "models/stats/distributions.h"

#include <math.h>

enum { FOLDS = 5, MEMBERS_A_COMPONENT = 3, FEWEST_TO_JUDGE_BY = 5 };

static const double MARGIN = 1.25;
static const double LIMIT_LEVEL = 0.999;

/* An outlier is this many times the median distance, and this many robust deviations above it on a log scale. */
static const double OUTLYING_FACTOR = 4;
static const double OUTLYING_DEVIATIONS = 4 * 1.4826;

void distances_measure(const Matrix *subspace, const Matrix *rows, double *distances)
{
    distances[RESIDUAL_DISTANCE] = distances[HOTELLING_DISTANCE] = 0;
    for (size_t r = 0; r < rows->rows; r++) {
        Placement placement = subspace_place(subspace, matrix_row(rows, r));
        distances[RESIDUAL_DISTANCE] = fmax(distances[RESIDUAL_DISTANCE], fmin(placement.residual, DBL_MAX));
        distances[HOTELLING_DISTANCE] = fmax(distances[HOTELLING_DISTANCE], fmin(placement.hotelling, DBL_MAX));
    }
}

static Matrix *fit_members(const Cohort *cohort, const bool *keep, SubspaceShape shape)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    size_t members = 0;
    for (size_t i = 0; i < cohort->n; i++) {
        members += !keep || keep[i];
        for (size_t r = 0; (!keep || keep[i]) && r < cohort->members[i].rows->rows; r++)
            g_ptr_array_add(rows, matrix_row(cohort->members[i].rows, r));
    }
    shape.components = MIN(shape.components, MAX(members / MEMBERS_A_COMPONENT, 1));
    return members > 1 ? subspace_fit(rows, shape) : NULL;
}

Matrix *survey_subspace(const Cohort *cohort, const bool *keep, const bool *columns, bool scaled)
{
    return fit_members(cohort, keep, (SubspaceShape){cohort->layout->width, columns, scaled, SUBSPACE_MOST_COMPONENTS});
}

/* The logarithms of one column, for the members of a class, or of all for -1. */
static GArray *gather_logs(const Matrix *distances, size_t column, const Cohort *cohort, int label)
{
    GArray *logs = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t i = 0; i < distances->rows; i++) {
        double value = log(matrix_row(distances, i)[column]);
        if (isfinite(value) && (label < 0 || cohort->members[i].label == label))
            g_array_append_val(logs, value);
    }
    return logs;
}

static double fence_of(const Matrix *distances, size_t column, const Cohort *cohort, int label)
{
    g_autoptr(GArray) logs = gather_logs(distances, column, cohort, label);
    if (logs->len < FEWEST_TO_JUDGE_BY)
        return label < 0 ? INFINITY : 0;
    double *values = (void *)logs->data;
    double median = quantile_in_place(values, logs->len, 0.5);
    for (size_t i = 0; i < logs->len; i++)
        values[i] = fabs(values[i] - median);
    return exp(median + fmax(OUTLYING_DEVIATIONS * quantile_in_place(values, logs->len, 0.5), log(OUTLYING_FACTOR)));
}

/* Whether it found any. */
static bool mark_outliers(const Cohort *cohort, const Survey *survey)
{
    bool found = false;
    for (size_t column = 0; column < N_DISTANCES; column++) {
        double overall = fence_of(survey->distances, column, cohort, -1);
        for (int label = 0; label < (int)cohort->n_classes; label++) {
            double fence = fmax(fmax(overall, fence_of(survey->distances, column, cohort, label)), 1e-9);
            for (size_t i = 0; i < cohort->n; i++)
                if (cohort->members[i].label == label && matrix_row(survey->distances, i)[column] > fence)
                    found = survey->outlying[i] = true;
        }
    }
    return found;
}

typedef struct {
    const Cohort *cohort;
    SubspaceShape shape;
    Survey *survey;
} Surveying;

/* The task after the folds fits on everyone. */
static bool survey_fold(void *context, size_t fold, GError **error UNUSED)
{
    const Surveying *work = context;
    const Cohort *cohort = work->cohort;
    Survey *survey = work->survey;
    g_autofree bool *keep = g_new(bool, cohort->n);
    for (size_t i = 0; i < cohort->n; i++)
        keep[i] = !survey->outlying[i] && cohort->members[i].group % FOLDS != fold;
    g_autoptr(Matrix) subspace = fit_members(cohort, keep, work->shape);
    for (size_t i = 0; subspace && i < cohort->n; i++)
        if (!survey->outlying[i] && !keep[i])
            distances_measure(subspace, cohort->members[i].rows, matrix_row(survey->distances, i));
    if (fold == FOLDS)
        survey->subspace = g_steal_pointer(&subspace);
    return true;
}

static void measure_out_of_fold(Surveying *work)
{
    matrix_free(work->survey->subspace);
    matrix_free(work->survey->distances);
    work->survey->distances = matrix_filled(work->cohort->n, N_DISTANCES, NAN);
    parallel_for(FOLDS + 1, survey_fold, work, NULL);
}

Survey *survey_new(const Cohort *cohort, const bool *columns, bool scaled)
{
    Survey *survey = g_new0(Survey, 1);
    survey->outlying = g_new0(bool, cohort->n);
    survey->distances = matrix_new(cohort->n, N_DISTANCES);
    Surveying work = {cohort, {cohort->layout->width, columns, scaled, 0}, survey};
    /* Outliers that are alike would vouch for each other, so the plain distance from the mean comes first. */
    g_autoptr(Matrix) centre = fit_members(cohort, NULL, work.shape);
    for (size_t i = 0; centre && i < cohort->n; i++)
        distances_measure(centre, cohort->members[i].rows, matrix_row(survey->distances, i));
    mark_outliers(cohort, survey);
    work.shape.components = SUBSPACE_MOST_COMPONENTS;
    measure_out_of_fold(&work);
    if (mark_outliers(cohort, survey))
        measure_out_of_fold(&work);
    return survey;
}

void survey_free(Survey *survey)
{
    if (!survey)
        return;
    matrix_free(survey->subspace);
    matrix_free(survey->distances);
    g_free(survey->outlying);
    g_free(survey);
}

bool *survey_outliers(const Cohort *cohort, bool scaled)
{
    g_autoptr(Survey) survey = survey_new(cohort, NULL, scaled);
    return g_steal_pointer(&survey->outlying);
}

Reach reach_of(const Matrix *distances, size_t column)
{
    g_autoptr(GArray) logs = gather_logs(distances, column, NULL, -1);
    double *values = (void *)logs->data;
    size_t n = logs->len;
    if (n < FEWEST_TO_JUDGE_BY)
        return (Reach){n, NAN, NAN, INFINITY};
    double median = quantile_in_place(values, n, 0.5);
    /* Only the upper half says how far they go: a distance in few dimensions comes arbitrarily near zero. */
    double squares = 0;
    for (size_t i = 0; i < n; i++)
        squares += 2 * pow(fmax(values[i] - median, 0), 2);
    double predicted =
        median + student_quantile(LIMIT_LEVEL, (double)n - 1) * sqrt(squares / ((double)n - 1) * (1 + 1 / (double)n));
    return (Reach){n, exp(median), exp(quantile_in_place(values, n, 0.9)),
                   fmax(MARGIN * exp(quantile_in_place(values, n, 1)), exp(predicted))};
}
