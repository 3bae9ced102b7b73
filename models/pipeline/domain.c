#include "models/pipeline/domain.h"

#include "models/numerics/linalg.h"
#include "models/pipeline/symptoms.h"

#include <math.h>

/* Interpolation adds an error that training rows did not have: limits are this much wider, and the residual may reach
 * this share of the signal. */
static const double INTERPOLATED_WIDENING = 2;
static const double INTERPOLATED_RESIDUAL = 0.03;

const char *const distance_names[N_SUBSPACES][N_DISTANCES] = {
    [INPUT_SUBSPACE] = {"residual", "hotelling"},
    [REPLICATE_SUBSPACE] = {"replicate_residual", "replicate_hotelling"},
    [LEARNER_SUBSPACE] = {"learner_residual", "learner_hotelling"},
};

GPtrArray *domain_cleaning(const Model *model, size_t first)
{
    GPtrArray *cleaning = g_ptr_array_new();
    for (size_t s = first; s + 1 < model->stages->len; s++) {
        Stage *stage = model->stages->pdata[s];
        if (stage->idle || stage_averages(stage))
            continue;
        if (!stage->method->resamples && !stage->method->cleans)
            break;
        g_ptr_array_add(cleaning, stage);
    }
    return cleaning;
}

const Layout *domain_input_layout(const Model *model, const bool **used)
{
    g_autoptr(GPtrArray) cleaning = domain_cleaning(model, model->entry);
    const Stage *last = cleaning->len ? cleaning->pdata[cleaning->len - 1] : NULL;
    *used = last ? last->needed : model->used;
    return last ? last->out : model_needs(model);
}

double domain_signal(const Matrix *subspace)
{
    return sqrt(scatter_of(subspace_centre(subspace), subspace->cols) / (double)subspace->cols);
}

double domain_level(const Matrix *subspace, const Layout *layout, const double *row)
{
    g_autofree double *values = g_new(double, subspace->cols);
    subspace_standardise(subspace, row, values);
    Mean mean = {0};
    for (size_t j = 0; j < subspace->cols; j++)
        mean_add(&mean,
                 layout->names ? values[j] : fabs((isnan(values[j]) ? 0 : values[j]) + subspace_centre(subspace)[j]));
    return layout->names ? mean_value(mean) : log(fmax(mean_value(mean), DBL_MIN));
}

Matrix *domain_deviations(const Matrix *subspace, const Matrix *rows)
{
    Matrix *deviations = matrix_new(rows->rows, subspace->cols);
    for (size_t r = 0; r < rows->rows; r++)
        subspace_standardise(subspace, matrix_row(rows, r), matrix_row(deviations, r));
    g_autoptr(Matrix) mean = mean_row((const Matrix *const *)&deviations, 1);
    double inflation = sqrt((double)rows->rows / ((double)rows->rows - 1));
    for (size_t r = 0; r < rows->rows; r++)
        for (size_t j = 0; j < mean->cols; j++)
            matrix_row(deviations, r)[j] = inflation * (matrix_row(deviations, r)[j] - mean->data[j]);
    return deviations;
}

/* NaN where training had too few subjects to set one. */
static double limit_of(const Model *model, ModelArray which, size_t distance, const Member *member, const json_t *flags)
{
    const json_t *domain = json_object_get(model->about, "domain");
    const json_t *own = json_object_get(json_object_get(domain, "distances"), distance_names[which][distance]);
    double limit = json_get_number(own, "limit");
    double noise = fabs(1 / (double)member->specimen->len - 1 / json_get_number(domain, "replicates"));
    if (json_object_get(own, "growth"))
        limit *= sqrt(1 + json_get_number(own, "growth") * noise);
    if (!json_has_flag(flags, FLAG_INTERPOLATED) || isnan(limit))
        return limit;
    bool allows_for_signal = which != LEARNER_SUBSPACE && distance == RESIDUAL_DISTANCE;
    return fmax(INTERPOLATED_WIDENING * limit,
                allows_for_signal ? INTERPOLATED_RESIDUAL * domain_signal(model->arrays[INPUT_SUBSPACE]) : 0);
}

typedef struct {
    double excess; /* the largest distance, in limits */
    const char *distance;
    size_t row;
} Farthest;

/* Adds the distances to the details. `placements`, if given, gets each row's. */
static Farthest measure(const Model *model, ModelArray which, const Member *member, Remarks remarks,
                        Placement *placements)
{
    json_t *distances = json_object_get(remarks.details, "distances");
    if (!distances)
        json_object_set_new(remarks.details, "distances", distances = json_object());
    double limits[N_DISTANCES];
    double largest[N_DISTANCES] = {0};
    for (size_t d = 0; d < N_DISTANCES; d++)
        limits[d] = limit_of(model, which, d, member, remarks.flags);
    Farthest farthest = {0};
    for (size_t r = 0; r < member->rows->rows; r++) {
        Placement placement = subspace_place(model->arrays[which], matrix_row(member->rows, r));
        for (size_t d = 0; d < N_DISTANCES; d++) {
            double excess = fmin(d == RESIDUAL_DISTANCE ? placement.residual : placement.hotelling, 1e100) / limits[d];
            largest[d] = fmax(largest[d], excess);
            farthest = excess > farthest.excess ? (Farthest){excess, distance_names[which][d], r} : farthest;
        }
        if (placements)
            placements[r] = placement;
    }
    for (size_t d = 0; d < N_DISTANCES; d++)
        json_object_set_new(distances, distance_names[which][d], isnan(limits[d]) ? NULL : json_figure(largest[d]));
    return farthest;
}

/* Returns the farther of this and the other. */
static Farthest measure_level(const Model *model, const Layout *layout, const Matrix *rows, Farthest other,
                              json_t *details)
{
    const json_t *own = json_object_get(json_object_get(json_object_get(model->about, "domain"), "distances"), "level");
    Farthest farthest = {0, "level", 0};
    for (size_t r = 0; r < rows->rows; r++) {
        double level = domain_level(model->arrays[INPUT_SUBSPACE], layout, matrix_row(rows, r));
        double excess = fabs(level - json_get_number(own, "centre")) / json_get_number(own, "limit");
        farthest = excess > farthest.excess ? (Farthest){excess, "level", r} : farthest;
    }
    json_object_set_new(json_object_get(details, "distances"), "level", json_figure(farthest.excess));
    return farthest.excess > other.excess ? farthest : other;
}

double domain_mark(const Placement *placement, size_t index)
{
    return index ? placement->scores[index - 1] : placement->residual / (1 + placement->residual);
}

static bool was_trained_on(const Matrix *marks, const Placement *placement)
{
    for (size_t i = 0; marks && i < marks->rows; i++) {
        size_t k = 0;
        while (k < marks->cols && fabs(matrix_row(marks, i)[k] - domain_mark(placement, k)) < MARK_TOLERANCE)
            k++;
        if (k == marks->cols)
            return true;
    }
    return false;
}

static void note_placements(const Model *model, const Member *member, const Placement *placements, Remarks remarks)
{
    double position[POSITION_COMPONENTS] = {0};
    for (size_t r = 0; r < member->rows->rows; r++) {
        add_scaled(position, 1 / (double)member->rows->rows, placements[r].scores, POSITION_COMPONENTS);
        if (was_trained_on(model->arrays[TRAINING_MARKS], &placements[r]))
            json_append_flag(remarks.flags, FLAG_TRAINING_SUBJECT,
                             "the model was trained on the measurement in sample %s, so its merit does not hold here",
                             sample_name(member->specimen->pdata[r]));
    }
    json_object_set_new(remarks.details, "position",
                        json_figures(position, MIN(placements->components, POSITION_COMPONENTS)));
}

/* The root mean square of the columns' standard deviations. */
static double spread_of(const Matrix *rows)
{
    g_autoptr(Matrix) mean = mean_row(&rows, 1);
    double squares = 0;
    double degrees = 0;
    for (size_t j = 0; j < rows->cols; j++) {
        degrees -= !isnan(mean->data[j]);
        for (size_t r = 0; r < rows->rows; r++) {
            double gap = matrix_row(rows, r)[j] - mean->data[j];
            squares += isnan(gap) ? 0 : gap * gap;
            degrees += !isnan(gap);
        }
    }
    return sqrt(squares / degrees);
}

static void check_ceiling(const Model *model, const Member *member, json_t *flags)
{
    double usual = json_get_number(json_object_get(model->about, "domain"), "flat_top");
    for (size_t r = 0; r < member->rows->rows; r++) {
        size_t flat = symptom_flat_top(matrix_row(member->rows, r), member->rows->cols);
        if ((double)flat > 2 * usual)
            json_append_flag(flags, FLAG_CLIPPED,
                             "sample %s has its highest value %zu times over, as from a saturated detector",
                             sample_name(member->specimen->pdata[r]), flat);
    }
}

static void check_replicates(const Model *model, const Member *member, Remarks remarks)
{
    g_autoptr(Matrix) deviations = domain_deviations(model->arrays[INPUT_SUBSPACE], member->rows);
    Farthest farthest =
        measure(model, REPLICATE_SUBSPACE, &(Member){.specimen = member->specimen, .rows = deviations}, remarks, NULL);
    if (farthest.excess > 1)
        json_append_flag(remarks.flags, FLAG_REPLICATES_DISAGREE,
                         "its %zu replicates differ far more than those in training, sample %s most; that distance is "
                         "%.2g times the limit. They may be of different specimens",
                         deviations->rows, sample_name(member->specimen->pdata[farthest.row]), farthest.excess);
}

bool domain_check_input(const Model *model, const Member *member, Remarks remarks, GError **error)
{
    if (member->rows->rows > 1)
        json_object_set_new(remarks.details, "replicate_spread", json_figure(spread_of(member->rows)));
    if (!model->arrays[INPUT_SUBSPACE])
        return true;
    check_ceiling(model, member, remarks.flags);
    g_autoptr(GPtrArray) cleaning = domain_cleaning(model, model->entry);
    g_autoptr(Matrix) rows =
        stages_apply((const Stage *const *)cleaning->pdata, cleaning->len, member, (Remarks){0}, error);
    if (!rows)
        return false;
    Member cleaned = {.specimen = member->specimen, .rows = rows};
    g_autofree Placement *placements = g_new0(Placement, rows->rows);
    Farthest farthest = measure(model, INPUT_SUBSPACE, &cleaned, remarks, placements);
    const Layout *layout = domain_input_layout(model, &(const bool *){0});
    farthest = measure_level(model, layout, rows, farthest, remarks.details);
    note_placements(model, &cleaned, placements, remarks);
    if (farthest.excess > 1) {
        g_autofree char *symptom =
            symptom_describe(model->arrays[INPUT_SUBSPACE], layout, matrix_row(rows, farthest.row));
        json_append_flag(remarks.flags, FLAG_UNLIKE_TRAINING,
                         "sample %s is unlike the training data: %s. Its distance `%s` is %.2g times the limit",
                         sample_name(member->specimen->pdata[farthest.row]), symptom, farthest.distance,
                         farthest.excess);
    } else if (rows->rows > 1 && model->arrays[REPLICATE_SUBSPACE]) {
        check_replicates(model, &cleaned, remarks);
    }
    return true;
}

void domain_check_features(const Model *model, const Member *member, Remarks remarks)
{
    Farthest farthest =
        model->arrays[LEARNER_SUBSPACE] ? measure(model, LEARNER_SUBSPACE, member, remarks, NULL) : (Farthest){0};
    if (farthest.excess <= 1)
        return;
    const Layout *layout = model_learner(model)->in;
    g_autofree char *name =
        symptom_farthest_column(model->arrays[LEARNER_SUBSPACE], layout, matrix_row(member->rows, farthest.row));
    json_append_flag(remarks.flags, FLAG_UNLIKE_TRAINING,
                     "what the learner gets is unlike anything in training, most of all at %s. Its distance `%s` is "
                     "%.2g times the limit",
                     name, farthest.distance, farthest.excess);
}

bool domain_suits(const Model *model)
{
    Matrix *const *arrays = model->arrays;
    size_t widths[N_SUBSPACES] = {[INPUT_SUBSPACE] = domain_input_layout(model, &(const bool *){0})->width,
                                  [REPLICATE_SUBSPACE] = arrays[INPUT_SUBSPACE] ? arrays[INPUT_SUBSPACE]->cols : 0,
                                  [LEARNER_SUBSPACE] = model_learner(model)->in->width};
    for (size_t which = 0; which < N_SUBSPACES; which++)
        if (arrays[which] && !subspace_suits(arrays[which], widths[which]))
            return false;
    const char *name = NULL;
    json_t *distance = NULL;
    json_object_foreach (json_object_get(json_object_get(model->about, "domain"), "distances"), name, distance)
        if (json_get_number(distance, "limit") <= 0)
            return false;
    return !arrays[TRAINING_MARKS] || arrays[TRAINING_MARKS]->cols <= MOST_MARKS;
}
