#include "models/pipeline/explanation.h"

#include "models/learners/linear.h"
#include "models/numerics/linalg.h"
#include "models/numerics/neighbours.h"

#include <math.h>

/* The rows of the baseline. Importance only picks the features that are worth trying where there are too many. */
enum { MEAN, DEVIATION, IMPORTANCE, N_BASELINE_ROWS };
enum { MOST_TRIED = 64, BANDS = 40, EXCITATION_BANDS = 4, MOST_LISTED = 8, MOST_ROWS = 100 };

/* A run of columns, or in an EEM a block of them. */
typedef struct {
    Span along, across;
} Patch;

static const Stage *explained_stage(const Model *model)
{
    return model->stages->pdata[model->legible];
}

/* How much of a column's variation goes with the classes or the target. */
static void measure_importance(const Cohort *training, const Matrix *scores, double *importance)
{
    size_t contrasts = scores_for(training->n_classes);
    g_autoptr(Matrix) outcomes = matrix_new(training->n, contrasts);
    for (size_t cell = 0; cell < training->n * contrasts; cell++) {
        const Member *member = &training->members[cell / contrasts];
        outcomes->data[cell] = cohort_regresses(training) ? member->target : member->label == (int)(cell % contrasts);
    }
    g_autoptr(Matrix) covariances = transpose_product(outcomes, scores);
    for (size_t cell = 0; cell < contrasts * scores->cols; cell++)
        importance[cell % scores->cols] += fabs(covariances->data[cell]);
}

void explanation_learn(Model *model, const Cohort *training)
{
    if (training->layout->kind == LAYOUT_IMAGE || cohort_count_rows(training) > MOST_ROWS * training->n)
        return;
    g_autoptr(Matrix) mean = cohort_mean(training);
    g_autoptr(Matrix) scores = cohort_member_means(training);
    size_t width = mean->cols;
    for (size_t cell = 0; cell < training->n * width; cell++)
        scores->data[cell] = isnan(scores->data[cell]) ? mean->data[cell % width] : scores->data[cell];
    g_autoptr(Matrix) centre = NULL;
    g_autoptr(Matrix) deviations = standardise_columns(scores, &centre);
    Matrix *baseline = model->arrays[BASELINE] = matrix_new(N_BASELINE_ROWS, width);
    memcpy(matrix_row(baseline, MEAN), centre->data, matrix_bytes(centre));
    memcpy(matrix_row(baseline, DEVIATION), deviations->data, matrix_bytes(deviations));
    const Stage *stage = explained_stage(model);
    if (stage->method->apply != linear_apply)
        measure_importance(training, scores, matrix_row(baseline, IMPORTANCE));
    for (size_t cell = 0; stage->method->apply == linear_apply && cell < stage->out->width * width; cell++)
        matrix_row(baseline, IMPORTANCE)[cell % width] +=
            fabs(stage->state[LINEAR_WEIGHTS]->data[cell]) * deviations->data[cell % width];
}

bool explanation_suits(const Model *model)
{
    const Matrix *baseline = model->arrays[BASELINE];
    return !baseline || (baseline->rows == N_BASELINE_ROWS && baseline->cols == explained_stage(model)->in->width);
}

/* About that many bands, none of which crosses a gap in the axis. */
static GArray *divide_axis(const Axis *axis, size_t bands)
{
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(Span));
    for (size_t r = 0; r < axis->n_regions; r++) {
        Span region = axis_region(axis, r);
        size_t parts = CLAMP(bands * region.n / axis->n, 1, region.n);
        for (size_t p = 0; p < parts; p++) {
            Span band = {region.first + p * region.n / parts, (p + 1) * region.n / parts - p * region.n / parts};
            g_array_append_val(spans, band);
        }
    }
    return spans;
}

static GArray *patches_of_axes(const Layout *layout)
{
    bool flat = layout->n_axes == 1;
    g_autoptr(GArray) along = divide_axis(&layout->axes[0], flat ? BANDS : MOST_TRIED / EXCITATION_BANDS);
    g_autoptr(GArray) across = flat ? NULL : divide_axis(&layout->axes[EXCITATION], EXCITATION_BANDS);
    GArray *patches = g_array_new(FALSE, FALSE, sizeof(Patch));
    for (size_t a = 0; a < along->len; a++)
        for (size_t b = 0; b < (flat ? 1 : across->len); b++) {
            Patch patch = {g_array_index(along, Span, a), flat ? (Span){0, 1} : g_array_index(across, Span, b)};
            g_array_append_val(patches, patch);
        }
    return patches;
}

static GArray *patches_of_features(const Matrix *baseline, const double *scores)
{
    g_autofree double *promise = g_new(double, baseline->cols);
    for (size_t j = 0; j < baseline->cols; j++)
        promise[j] = isfinite(scores[j]) ? -fabs(scores[j] * matrix_row(baseline, IMPORTANCE)[j]) : 0;
    size_t columns[MOST_TRIED];
    GArray *patches = g_array_new(FALSE, FALSE, sizeof(Patch));
    for (size_t k = 0, n = lowest_of(promise, baseline->cols, MOST_TRIED, columns); k < n; k++) {
        Patch patch = {{columns[k], 1}, {0, 1}};
        g_array_append_val(patches, patch);
    }
    return patches;
}

static size_t patch_column(const Layout *layout, Patch patch, size_t index)
{
    size_t stride = layout->n_axes == 2 ? layout->axes[EXCITATION].n : 1;
    return (patch.along.first + index / patch.across.n) * stride + patch.across.first + index % patch.across.n;
}

/* The score with the patch at its training mean; NaN where that fails. */
static double score_without(const Model *model, const Member *member, Patch patch, size_t which)
{
    const Layout *layout = explained_stage(model)->in;
    g_autoptr(Matrix) rows = matrix_copy(member->rows);
    for (size_t index = 0; index < patch.along.n * patch.across.n; index++)
        for (size_t r = 0, j = patch_column(layout, patch, index); r < rows->rows; r++)
            matrix_row(rows, r)[j] = isnan(matrix_row(rows, r)[j]) ? NAN : matrix_row(model->arrays[BASELINE], MEAN)[j];
    g_autofree double *scores = g_new0(double, model_learner(model)->out->width);
    return stages_score((const Stage *const *)model->stages->pdata + model->legible,
                        model->stages->len - model->legible, &(Member){.specimen = member->specimen, .rows = rows},
                        (Remarks){0}, scores, NULL)
               ? scores[which]
               : NAN;
}

static json_t *describe_range(const Axis *axis, Span span)
{
    return json_figures((double[]){axis->at[span.first], axis->at[span.first + span.n - 1]}, 2);
}

/* A feature's value is the one that it first had: as uploaded, or as the step that made it gave it. */
static json_t *describe_patch(const Model *model, const GPtrArray *inputs, Patch patch)
{
    const Layout *layout = explained_stage(model)->in;
    if (layout->n_axes == 1)
        return json_pack("{so}", "band", describe_range(&layout->axes[0], patch.along));
    if (layout->n_axes == 2)
        return json_pack("{so so}", "excitation", describe_range(&layout->axes[EXCITATION], patch.across), "emission",
                         describe_range(&layout->axes[EMISSION], patch.along));
    json_t *described = layout_describe_feature(layout, patch.along.first);
    Origin origin = model->origins[patch.along.first];
    json_object_set_new(described, "value", json_figure(predictions_mean(inputs->pdata[origin.stage], origin.column)));
    const Stage *maker = origin.stage > 0 ? model->stages->pdata[origin.stage - 1] : NULL;
    if (maker && maker->method->describe_column)
        json_object_update_new(described, maker->method->describe_column(maker, origin.column));
    return described;
}

json_t *explanation_describe(const Model *model, const GPtrArray *specimen, const GPtrArray *inputs, size_t which,
                             double score)
{
    const Matrix *baseline = model->arrays[BASELINE];
    if (!baseline)
        return NULL;
    const Layout *layout = explained_stage(model)->in;
    Member member = {.specimen = specimen, .rows = inputs->pdata[model->legible]};
    g_autoptr(Matrix) scores = mean_row(&member.rows, 1);
    for (size_t j = 0; j < scores->cols; j++)
        scores->data[j] = (scores->data[j] - matrix_row(baseline, MEAN)[j]) / matrix_row(baseline, DEVIATION)[j];
    g_autoptr(GArray) patches = layout->names ? patches_of_features(baseline, scores->data) : patches_of_axes(layout);
    g_autoptr(Matrix) moves = matrix_new(2, patches->len);
    for (size_t p = 0; p < patches->len; p++) {
        double move = moves->data[p] = score - score_without(model, &member, g_array_index(patches, Patch, p), which);
        matrix_row(moves, 1)[p] = fabs(move) > 0 ? -fabs(move) : INFINITY;
    }
    size_t largest[MOST_LISTED];
    json_t *explanation = json_array();
    for (size_t k = 0, n = lowest_of(matrix_row(moves, 1), patches->len, MOST_LISTED, largest); k < n; k++) {
        Patch patch = g_array_index(patches, Patch, largest[k]);
        Mean deviation = {0};
        for (size_t index = 0; index < patch.along.n * patch.across.n; index++)
            mean_add(&deviation, scores->data[patch_column(layout, patch, index)]);
        json_t *entry = describe_patch(model, inputs, patch);
        json_object_set_new(entry, "z", json_figure(mean_value(deviation)));
        json_object_set_new(entry, "contribution", json_figure(moves->data[largest[k]]));
        json_array_append_new(explanation, entry);
    }
    return explanation;
}
