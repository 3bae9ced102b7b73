/* Kendall's tau of every feature against a covariate. */
#include "models/analyses/preparation.h"
#include "models/base/order.h"
#include "models/pipeline/grouping.h"
#include "models/stats/kendall.h"

#include <math.h>

enum { TAU, P, USED, N_FIGURES };

static const Param params[] = {
    ANALYSIS_PARAMS,
    {"covariate", PARAM_TEXT, "It names a numeric covariate, such as a cognitive score.", .required = true},
    {"labels", PARAM_TEXTS, .help = "Only the subjects with these labels."},
    EXCLUDE_PARAM,
    {0},
};

static bool plan(Inquiry *inquiry, GError **error)
{
    inquiry->design = inquiry_subjects(inquiry, error);
    g_autofree double *values =
        inquiry->design ? variable_values(inquiry->design->cohort, json_get_text(inquiry->params, "covariate"), error)
                        : NULL;
    return values != NULL;
}

typedef struct {
    const double *covariate;
    Matrix *figures;
} Correlation;

static void correlate(void *context, size_t column, double *values, size_t n)
{
    const Correlation *work = context;
    size_t used = 0;
    Verdict verdict = kendall_test(values, work->covariate, n, &used);
    matrix_row(work->figures, TAU)[column] = verdict.statistic;
    matrix_row(work->figures, P)[column] = verdict.p;
    matrix_row(work->figures, USED)[column] = (double)used;
}

static bool run(Inquiry *inquiry, GError **error)
{
    g_autoptr(json_t) none = json_array();
    g_autoptr(Cohort) cohort = inquiry_prepare(inquiry, none, NULL, error);
    g_autofree double *covariate =
        cohort ? variable_values(cohort, json_get_text(inquiry->params, "covariate"), error) : NULL;
    if (!covariate)
        return false;
    size_t width = cohort->layout->width;
    g_autoptr(Matrix) figures = matrix_new(N_FIGURES, width);
    cohort_each_column(cohort, correlate, &(Correlation){covariate, figures});
    g_autofree double *q = benjamini_hochberg(matrix_row(figures, P), width);
    g_autofree double *lowness = g_new(double, width);
    for (size_t j = 0; j < width; j++)
        lowness[j] = fmin(-matrix_row(figures, TAU)[j], 2);
    g_autofree size_t *order = order_ascending(lowness, width);
    json_t *table = json_array();
    for (const size_t *j = order; j < order + width; j++) {
        json_t *row = layout_describe_feature(cohort->layout, *j);
        json_object_update_new(row, json_pack("{so so so so}", "tau", json_figure(matrix_row(figures, TAU)[*j]), "p",
                                              json_figure(matrix_row(figures, P)[*j]), "q", json_figure(q[*j]), "n",
                                              json_count((size_t)matrix_row(figures, USED)[*j])));
        json_array_append_new(table, row);
    }
    json_object_set_new(inquiry->findings, "table", table);
    return true;
}

const Analysis correlate_analysis = {
    .name = "correlate",
    .summary = "Kendall's tau of every feature against a covariate, from the highest down, with false discovery rates.",
    .params = params,
    .plan = plan,
    .run = run,
};
