#include "models/pipeline/domain_limits.h"

#include "models/base/order.h"
#include "models/base/parallel.h"
#include "models/numerics/linalg.h"
#include "models/pipeline/domain.h"
#include "models/pipeline/drift.h"
#include "models/pipeline/symptoms.h"

#include <math.h>

enum { MOST_SINGLES = 40 };

/* No limit is lower than these, so that a file with fewer digits is no stranger: Hotelling's, in standard deviations;
 * the residual of scaled columns, likewise; and otherwise the residual's share of the signal. */
static const double LEAST_HOTELLING = 2;
static const double LEAST_SCALED_RESIDUAL = 0.5;
static const double LEAST_RESIDUAL = 0.005;
/* Nor that of the level, as a logarithm. */
static const double LEAST_LEVEL = 0.3;
/* Nor than this many times the median, where the question is whether replicates differ far more than usual. */
static const double LEAST_DISAGREEMENT = 2;

static double least_residual(const Matrix *subspace, const Layout *layout)
{
    return layout->names ? LEAST_SCALED_RESIDUAL : fmax(LEAST_RESIDUAL * domain_signal(subspace), 1e-9);
}

static json_t *set_limit(const Model *model, const char *name, Reach reach, double least)
{
    json_t *own = json_pack("{so so so so}", "n", json_count(reach.n), "median", json_figure(reach.median), "ninetieth",
                            json_figure(reach.ninetieth), "limit", json_figure(fmax(reach.limit, least)));
    json_object_set_new(json_object_get(json_object_get(model->about, "domain"), "distances"), name, own);
    return own;
}

static void set_limits(const Model *model, ModelArray which, const Matrix *distances, double least)
{
    for (size_t d = 0; d < N_DISTANCES; d++) {
        Reach reach = reach_of(distances, d);
        set_limit(model, distance_names[which][d], reach,
                  fmax(d == RESIDUAL_DISTANCE ? least : LEAST_HOTELLING,
                       which == REPLICATE_SUBSPACE ? LEAST_DISAGREEMENT * reach.median : 0));
    }
}

static void learn_level(const Model *model, const Cohort *cleaned, const bool *outlying)
{
    g_autoptr(Matrix) levels = matrix_new(cohort_count_rows(cleaned), 1);
    size_t n = 0;
    for (size_t i = 0; i < cleaned->n; i++)
        for (size_t r = 0; !outlying[i] && r < cleaned->members[i].rows->rows; r++)
            n += !isnan(levels->data[n] = domain_level(model->arrays[INPUT_SUBSPACE], cleaned->layout,
                                                       matrix_row(cleaned->members[i].rows, r)));
    levels->rows = n;
    double centre = quantile_in_place(levels->data, n, 0.5);
    for (size_t i = 0; i < n; i++)
        levels->data[i] = fabs(levels->data[i] - centre);
    json_t *own =
        set_limit(model, "level", reach_of(levels, 0), cleaned->layout->names ? LEAST_SCALED_RESIDUAL : LEAST_LEVEL);
    json_object_set_new(own, "centre", json_figure(centre));
}

static void learn_replicates(Model *model, const Cohort *cleaned, const bool *outlying)
{
    const Matrix *input = model->arrays[INPUT_SUBSPACE];
    g_autoptr(Layout) layout = layout_numbered("", input->cols);
    g_autoptr(Cohort) deviations = cohort_new(layout, cleaned->n);
    deviations->n = 0;
    deviations->n_classes = cleaned->n_classes;
    for (size_t i = 0; i < cleaned->n; i++)
        if (cleaned->members[i].rows->rows > 1 && !outlying[i]) {
            deviations->members[deviations->n] = cleaned->members[i];
            cohort_give_rows(deviations, deviations->n++, domain_deviations(input, cleaned->members[i].rows));
        }
    g_autoptr(Survey) survey = deviations->n ? survey_new(deviations, NULL, false) : NULL;
    if (!survey || !survey->subspace)
        return;
    model->arrays[REPLICATE_SUBSPACE] = g_steal_pointer(&survey->subspace);
    set_limits(model, REPLICATE_SUBSPACE, survey->distances,
               cleaned->layout->names ? 1e-3 : least_residual(input, cleaned->layout));
}

/* Values of few levels make different people's rows equal, and then the marks would tell nothing. */
static bool marks_collide(const Matrix *marks)
{
    g_autoptr(Matrix) columns = matrix_transpose(marks);
    const double *scores = matrix_row(columns, 1);
    g_autofree size_t *order = order_ascending(scores, columns->cols);
    size_t collisions = 0;
    for (size_t i = 1; i < columns->cols; i++)
        collisions += scores[order[i]] == scores[order[i - 1]];
    return 10 * collisions > marks->rows;
}

static void learn_marks(Model *model, const Cohort *cleaned)
{
    const Matrix *subspace = model->arrays[INPUT_SUBSPACE];
    size_t components = subspace_place(subspace, cleaned->members[0].rows->data).components;
    g_autoptr(Matrix) marks = matrix_new(cohort_count_rows(cleaned), MIN(components + 1, MOST_MARKS));
    for (size_t i = 0, row = 0; i < cleaned->n; i++)
        for (size_t r = 0; r < cleaned->members[i].rows->rows; r++, row++) {
            Placement placement = subspace_place(subspace, matrix_row(cleaned->members[i].rows, r));
            for (size_t k = 0; k < marks->cols; k++)
                matrix_row(marks, row)[k] = domain_mark(&placement, k);
        }
    g_autoptr(Matrix) columns = matrix_transpose(marks);
    json_t *position = json_array();
    for (size_t k = 0; k < MIN(components, POSITION_COMPONENTS); k++)
        json_array_append_new(position, drift_reference(matrix_row(columns, k + 1), columns->cols, cleaned->n));
    json_object_set_new(json_object_get(model->about, "domain"), "position", position);
    /* The residual of unscaled columns may be too small to tell rows apart. */
    if (marks->cols >= (cleaned->layout->names ? FEWEST_MARKS : FEWEST_MARKS + 1) && !marks_collide(marks))
        model->arrays[TRAINING_MARKS] = g_steal_pointer(&marks);
}

typedef struct {
    const Model *model;
    const Cohort *raw, *features;
    Matrix *squares; /* for each member that is tried, of its first replicate's distances from all of them together */
} Singles;

static bool try_single(void *context, size_t index, GError **error UNUSED)
{
    const Singles *work = context;
    size_t i = index * work->raw->n / work->squares->rows;
    const Member *member = &work->raw->members[i];
    if (member->specimen->len < 2)
        return true;
    g_autoptr(GPtrArray) specimen = g_ptr_array_new();
    g_ptr_array_add(specimen, member->specimen->pdata[0]);
    g_autoptr(Matrix) row = matrix_from(member->rows->data, 1, member->rows->cols);
    const GPtrArray *stages = work->model->stages;
    g_autoptr(Matrix) alone = stages_apply((const Stage *const *)stages->pdata, stages->len - 1,
                                           &(Member){.specimen = specimen, .rows = row}, (Remarks){0}, NULL);
    if (!alone)
        return true;
    const Matrix *subspace = work->model->arrays[LEARNER_SUBSPACE];
    g_autoptr(Matrix) together = mean_row(&work->features->members[i].rows, 1);
    Placement gap = subspace_place_gap(subspace, alone->data, together->data);
    double share = 1 - 1 / (double)member->specimen->len;
    matrix_row(work->squares, index)[RESIDUAL_DISTANCE] = gap.residual * gap.residual / share;
    matrix_row(work->squares, index)[HOTELLING_DISTANCE] = gap.hotelling * gap.hotelling / share;
    return true;
}

/* The learner sees the mean of the replicates, which is noisier the fewer they are. A squared distance grows by
 * "growth" times its usual size for each unit by which one over their number differs from training's. */
static void follow_replicates(const Model *model, const Cohort *raw, const Cohort *features)
{
    Mean inverse = {0};
    for (size_t i = 0; i < raw->n; i++)
        mean_add(&inverse, 1 / (double)raw->members[i].specimen->len);
    json_t *domain = json_object_get(model->about, "domain");
    json_object_set_new(domain, "replicates", json_figure(1 / mean_value(inverse)));
    g_autoptr(Matrix) squares = matrix_filled(MIN(raw->n, MOST_SINGLES), N_DISTANCES, NAN);
    parallel_for(squares->rows, try_single, &(Singles){model, raw, features, squares}, NULL);
    for (size_t d = 0; d < N_DISTANCES; d++) {
        json_t *own = json_object_get(json_object_get(domain, "distances"), distance_names[LEARNER_SUBSPACE][d]);
        double usual = fmax(json_get_number(own, "median"), json_get_number(own, "limit") / 4);
        double growth = predictions_mean(squares, d) / (usual * usual);
        json_object_set_new(own, "growth", isfinite(growth) ? json_real(growth) : NULL);
    }
}

static void learn_features(Model *model, const Validation *validation, const Cohort *raw, const bool *outlying)
{
    const Cohort *features = validation->final->features;
    Matrix *subspace = model->arrays[LEARNER_SUBSPACE] = survey_subspace(features, NULL, NULL, features->layout->names);
    g_autoptr(Matrix) distances = matrix_copy(validation->distances);
    for (size_t cell = 0; cell < distances->rows * N_DISTANCES; cell++)
        distances->data[cell] = outlying[cell / N_DISTANCES] ? NAN : distances->data[cell];
    set_limits(model, LEARNER_SUBSPACE, distances, least_residual(subspace, features->layout));
    follow_replicates(model, raw, features);
}

/* An EEM's scatter is often clipped, and harmlessly; the step `clipping` looks at the rest. */
static void learn_ceiling(const Model *model, const Cohort *raw, const bool *outlying)
{
    const Stage *resampler = model->entry ? model->stages->pdata[model->entry - 1] : NULL;
    g_autoptr(Cohort) picked = resampler ? stage_apply_all(resampler, raw, NULL, NULL) : cohort_select(raw, NULL);
    size_t flat = 0;
    for (size_t i = 0; picked && i < picked->n; i++)
        for (size_t r = 0; !outlying[i] && r < picked->members[i].rows->rows; r++)
            flat = MAX(flat, symptom_flat_top(matrix_row(picked->members[i].rows, r), picked->layout->width));
    if (raw->layout->kind != LAYOUT_EEM)
        json_object_set_new(json_object_get(model->about, "domain"), "flat_top", json_count(flat));
}

bool domain_learn(Model *model, const Validation *validation, const Review *review, GError **error)
{
    g_autoptr(GPtrArray) cleaning = domain_cleaning(model, 0);
    g_autoptr(Cohort) cleaned = chain_apply(cleaning, (Span){0, cleaning->len}, review->input, error);
    if (!cleaned)
        return false;
    const bool *used = NULL;
    const Layout *layout = domain_input_layout(model, &used);
    g_autoptr(Survey) survey = survey_new(cleaned, used, layout->names);
    json_object_set_new(model->about, "domain", json_pack("{s{}}", "distances"));
    model->arrays[INPUT_SUBSPACE] = g_steal_pointer(&survey->subspace);
    set_limits(model, INPUT_SUBSPACE, survey->distances, least_residual(model->arrays[INPUT_SUBSPACE], layout));
    learn_level(model, cleaned, survey->outlying);
    learn_replicates(model, cleaned, survey->outlying);
    learn_marks(model, cleaned);
    learn_ceiling(model, review->input, survey->outlying);
    learn_features(model, validation, review->input, survey->outlying);
    for (size_t i = 0; i < cleaned->n; i++)
        if (survey->outlying[i])
            review_name_outlier(review, i, "distance");
    return true;
}
