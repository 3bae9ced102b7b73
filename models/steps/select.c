#include "models/numerics/linalg.h"
#include "models/stats/association.h"
#include "models/steps/selection.h"

#include <math.h>

enum { SCORES = SELECTION_OWN_ARRAYS };

static const Param params[] = {
    {"score", PARAM_TEXT, "How each feature is scored against the class.", "\"mutual-information\"",
     .choices = "mutual-information f"},
    {"z", PARAM_NUMBER, "Keeps those whose score lies this many standard deviations above the mean, and at least one.",
     "1.96", .low = -10, .high = 100},
    {"top", PARAM_INTEGER, "Instead, keeps this many of the best.", .low = 1, .high = 1e6},
    {0},
};

typedef struct {
    const Stage *stage;
    const Classes *classes;
    bool by_f;
} Scoring;

static void score_column(void *context, size_t column, double *values, size_t n UNUSED)
{
    const Scoring *scoring = context;
    scoring->stage->state[SCORES]->data[column] =
        scoring->by_f ? anova_f(scoring->classes, values)
                      : mutual_information(scoring->classes, values, random_stream(scoring->stage->random, "", column));
}

static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    const char *score = json_get_text(stage->params, "score");
    const Matrix *known = cohort_recall(training, score);
    Matrix *scores = stage->state[SCORES] = known ? matrix_copy(known) : matrix_new(1, stage->in->width);
    if (!known) {
        g_autofree double *labels = cohort_row_labels(training);
        g_autoptr(Classes) classes = classes_new(labels, cohort_count_rows(training), stage->n_classes);
        cohort_each_column(training, score_column, &(Scoring){stage, classes, g_str_equal(score, "f")});
        cohort_remember(training, score, matrix_copy(scores), (GDestroyNotify)matrix_free);
    }
    double bar =
        mean_of(scores->data, scores->cols) +
        json_get_number(stage->params, "z") * sqrt(scatter_of(scores->data, scores->cols) / (double)scores->cols);
    size_t above = 0;
    for (size_t j = 0; j < scores->cols; j++)
        above += scores->data[j] > bar;
    size_t top = json_get_count(stage->params, "top");
    stage->state[SELECTION_KEPT] = selection_of_highest(scores, top ? top : MAX(above, 1));
    return true;
}

static json_t *describe(const Stage *stage)
{
    json_t *scores = json_array();
    for (size_t j = 0; j < stage->out->width; j++)
        json_array_append_new(scores, json_figure(stage->state[SCORES]->data[((const size_t *)stage->tables)[j]]));
    json_t *findings = selection_describe(stage);
    json_object_set_new(findings, "scores", scores);
    return findings;
}

/* The principal components that it takes to reach 95% of the variance. */
static json_t *components_needed(const Cohort *cohort)
{
    Matrix *rows = cohort_stack(cohort);
    matrix_free(centre_columns(rows));
    g_autoptr(Svd) svd = svd_of(rows, NULL);
    size_t needed = 0;
    for (double reached = 0; svd && needed < svd->rank && reached < 0.95 * svd->total; needed++)
        reached += svd->squares->data[needed];
    return svd ? json_count(needed) : json_null();
}

static bool review(const Stage *stage UNUSED, const Review *review, GError **error UNUSED)
{
    json_object_set_new(
        review->findings, "components_for_95_percent",
        json_pack("{so so}", "before", components_needed(review->input), "after", components_needed(review->output)));
    return true;
}

const Method select_step = {
    .name = "select",
    .summary = "Keep the features that go most strongly with the class, one at a time, by mutual information or F.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_LABELS,
    .selects = true,
    .arrays = {SELECTION_ARRAY, {.name = "scores", .shape = "1i"}},
    .fit = fit,
    .prepare = selection_prepare,
    .apply = selection_apply,
    .trace = trace_by_name,
    .describe = describe,
    .review = review,
};
