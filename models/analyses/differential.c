/* Which features differ between two classes, by limma's moderated t. Each subject counts once. */
#include "models/analyses/preparation.h"
#include "models/base/order.h"
#include "models/numerics/linalg.h"
#include "models/pipeline/covariates.h"
#include "models/stats/hypothesis.h"
#include "models/stats/moderated.h"
#include "models/stats/splits.h"

#include <math.h>

static const Param params[] = {
    ANALYSIS_PARAMS,
    CLASS_PARAMS,
    {"covariates", PARAM_TEXTS, "Covariates to adjust for: numbers as they are, and text by its levels.",
     .fallback = "[]"},
    {"steps", PARAM_LIST,
     .help =
         "Steps to run first, as in a recipe. By default, expression is put on a log scale, and nothing else is done."},
    {"fdr", PARAM_NUMBER, "A feature is significant where its q is at most this.", "0.05", .low = 0, .high = 1},
    {"heat_map", PARAM_INTEGER, "How many of the best features the heat map has.", "50", .low = 0, .high = 500},
    {0},
};

static json_t *list_steps(const Inquiry *inquiry)
{
    json_t *given = json_object_get(inquiry->params, "steps");
    return given ? json_incref(given)
           : g_str_equal(inquiry->dataset->modality, "expression")
               ? json_pack("[{ss} {ss} {ss}]", "step", "log-cpm", "step", "log2", "step", "low-count-filter")
               : json_array();
}

/* A member for each subject: its first, with the mean of them all if the cohort has values. */
static Cohort *by_subject(const Cohort *cohort, GError **error)
{
    g_autoptr(Cohort) subjects = cohort_new(cohort->layout, cohort_count_subjects(cohort, -1, NULL));
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (const Member *member = cohort->members; member < cohort->members + cohort->n; member++) {
        if (member->subject == lists->len) {
            subjects->members[member->subject] = *member;
            g_ptr_array_add(lists, g_ptr_array_new());
        }
        if (subjects->members[member->subject].label != member->label)
            return fail_null(error, ERROR_INVALID, "subject %s is in both classes, and each counts once; `exclude` it",
                             specimen_subject(member->specimen));
        g_ptr_array_add(lists->pdata[member->subject], (Matrix *)member->rows);
    }
    for (size_t s = 0; s < lists->len; s++) {
        const GPtrArray *list = lists->pdata[s];
        if (list->len > 1 && list->pdata[0])
            cohort_give_rows(subjects, s, mean_row((const Matrix *const *)list->pdata, list->len));
    }
    return g_steal_pointer(&subjects);
}

static bool add_covariate(GArray *terms, const Cohort *subjects, const char *name, GError **error)
{
    g_autoptr(Levels) levels = levels_new(subjects, name, NULL, error);
    for (size_t level = 1; levels && level < (levels->numbers ? 2 : levels->n); level++)
        for (size_t i = 0; i < subjects->n; i++) {
            if (levels->of_member[i] == NO_LEVEL)
                return fail(error, ERROR_INVALID, "sample %s lacks the covariate `%s`",
                            member_name(&subjects->members[i]), name);
            double value = levels->numbers ? levels->numbers[i] : levels->of_member[i] == level;
            g_array_append_val(terms, value);
        }
    return levels != NULL;
}

/* The constant, the covariates, and last the class. */
static Matrix *design_matrix(const Inquiry *inquiry, const Cohort *subjects, GError **error)
{
    g_autoptr(Matrix) ones = matrix_filled(1, subjects->n, 1);
    g_autoptr(GArray) terms =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(double)), ones->data, (guint)subjects->n);
    const json_t *covariates = json_object_get(inquiry->params, "covariates");
    for (size_t c = 0; c < json_array_size(covariates); c++)
        if (!add_covariate(terms, subjects, json_string_value(json_array_get(covariates, c)), error))
            return NULL;
    for (size_t i = 0; i < subjects->n; i++)
        ones->data[i] = subjects->members[i].label;
    g_array_append_vals(terms, ones->data, (guint)subjects->n);
    g_autoptr(Matrix) design = matrix_from(terms->data, terms->len / MAX(subjects->n, 1), subjects->n);
    g_autoptr(Matrix) weights = design->rows < design->cols ? least_squares_weights(design, NULL) : NULL;
    return weights ? g_steal_pointer(&design)
                   : fail_null(error, ERROR_INVALID,
                               "the classes cannot be told from the `covariates`, or %zu subjects are too few",
                               subjects->n);
}

static bool plan(Inquiry *inquiry, GError **error)
{
    inquiry->design = design_new(inquiry->dataset, inquiry->params, NULL, error);
    if (inquiry->design && inquiry->design->cohort->n == 0)
        return fail(error, ERROR_INVALID, "no sample is left");
    g_autoptr(json_t) steps = list_steps(inquiry);
    g_autoptr(Cohort) subjects = inquiry->design && inquiry_check_steps(inquiry, steps, error)
                                     ? by_subject(inquiry->design->cohort, error)
                                     : NULL;
    g_autoptr(Matrix) design = subjects ? design_matrix(inquiry, subjects, error) : NULL;
    return design != NULL;
}

static void tabulate(const Inquiry *inquiry, const Layout *layout, const Matrix *tested, const size_t *order)
{
    g_autofree double *q = benjamini_hochberg(matrix_row(tested, MODERATED_P), tested->cols);
    json_t *table = json_array();
    size_t moved[2] = {0};
    for (size_t k = 0; k < tested->cols; k++) {
        size_t j = order[k];
        json_t *row = layout_describe_feature(layout, j);
        static const char *const names[N_MODERATED] = {"effect", "mean", "t", "p"};
        for (size_t figure = 0; figure < N_MODERATED; figure++)
            json_object_set_new(row, names[figure], json_figure(matrix_row(tested, figure)[j]));
        json_object_set_new(row, "q", json_figure(q[j]));
        json_array_append_new(table, row);
        moved[matrix_row(tested, MODERATED_EFFECT)[j] > 0] += q[j] <= json_get_number(inquiry->params, "fdr");
    }
    json_object_update_new(inquiry->findings,
                           json_pack("{so so so so}", "n_significant", json_count(moved[0] + moved[1]), "n_up",
                                     json_count(moved[1]), "n_down", json_count(moved[0]), "table", table));
}

/* Each specimen gets its z-score in each of the best features. */
static void draw_heat_map(const Inquiry *inquiry, const Cohort *cohort, const size_t *order)
{
    size_t n = MIN(json_get_count(inquiry->params, "heat_map"), cohort->layout->width);
    g_autoptr(Matrix) scores = matrix_new(cohort->n, n);
    json_t *features = json_array();
    for (size_t k = 0; k < n; k++) {
        g_autoptr(Matrix) column = cohort_columns(cohort, (Span){order[k], 1});
        Mean mean = {0};
        Mean square = {0};
        for (size_t i = 0; i < cohort->n; i++)
            mean_add(&mean, column->data[i]);
        for (size_t i = 0; i < cohort->n; i++)
            mean_add(&square, pow(column->data[i] - mean_value(mean), 2));
        for (size_t i = 0; i < cohort->n; i++)
            matrix_row(scores, i)[k] = (column->data[i] - mean_value(mean)) / sqrt(mean_value(square));
        json_array_append_new(features, layout_describe_feature(cohort->layout, order[k]));
    }
    for (size_t i = 0; i < cohort->n; i++)
        json_object_update_new(json_array_get(inquiry->members, i),
                               json_pack("{ss so}", "class", inquiry->design->classes[cohort->members[i].label],
                                         "heat_map", json_figures(matrix_row(scores, i), n)));
    json_object_set_new(inquiry->findings, "heat_map", features);
}

static bool run(Inquiry *inquiry, GError **error)
{
    g_autoptr(json_t) steps = list_steps(inquiry);
    g_autoptr(Cohort) prepared = inquiry_prepare(inquiry, steps, NULL, error);
    g_autoptr(Cohort) subjects = prepared ? by_subject(prepared, error) : NULL;
    g_autoptr(Matrix) design = subjects ? design_matrix(inquiry, subjects, error) : NULL;
    Prior prior = {0};
    g_autoptr(Matrix) tested = design ? moderated_test(subjects, design, &prior, error) : NULL;
    if (!tested)
        return false;
    g_autofree double *weakness = g_new(double, tested->cols);
    for (size_t j = 0; j < tested->cols; j++)
        weakness[j] = fmin(matrix_row(tested, MODERATED_P)[j], 2);
    g_autofree size_t *order = order_ascending(weakness, tested->cols);
    json_object_update_new(inquiry->findings,
                           json_pack("{sO ss? s{so so}}", "cohort", inquiry->design->summary, "scale",
                                     scale_names[prepared->layout->scale], "prior", "degrees_of_freedom",
                                     json_figure(prior.degrees), "variance", json_figure(prior.variance)));
    tabulate(inquiry, prepared->layout, tested, order);
    draw_heat_map(inquiry, prepared, order);
    return true;
}

const Analysis differential_analysis = {
    .name = "differential",
    .summary =
        "Test every feature, gene or wavenumber between two classes, by the moderated t, with false discovery rates.",
    .params = params,
    .plan = plan,
    .run = run,
};
