#include "models/steps/factors.h"

#include "models/base/order.h"
#include "models/numerics/cholesky.h"
#include "models/numerics/linalg.h"
#include "models/numerics/nnls.h"

#include <math.h>

enum { OBSERVED, RESIDUAL, ITERATIONS, CONVERGED, N_FIT_FIGURES };

/* An outlier's residual is this many times the median, both in size and as a share of its own signal. */
static const double OUTLYING_RESIDUAL = 5;

/* An outlier all but defines a component of its own, in a cohort that is large enough for that to be odd. */
static const double OUTLYING_LEVERAGE = 0.8;
static const double SAMPLES_FOR_EACH_COMPONENT = 8;

typedef struct {
    Matrix *basis, *gram;
    bool non_negative;
} Projection;

bool factors_check(const Stage *stage, size_t rows, GError **error)
{
    size_t components = json_get_count(stage->params, "components");
    size_t emissions = stage->in->axes[EMISSION].n;
    size_t excitations = stage->in->axes[EXCITATION].n;
    return components <= MIN(rows, MIN(emissions, excitations)) ||
           fail(error, ERROR_INVALID,
                "%zu `components` are more than the data can hold: there are %zu samples to fit, %zu emission and %zu "
                "excitation wavelengths",
                components, rows, emissions, excitations);
}

Cube *factors_cube(const Cohort *cohort, GError **error)
{
    g_autoptr(Cube) cube = cube_new(cohort_stack(cohort), cohort->layout->axes[EMISSION].n);
    return cube->observed > 0 ? g_steal_pointer(&cube)
                              : fail_null(error, ERROR_INVALID, "nothing but zeros is left to fit");
}

void factors_keep_fit(Stage *stage, const Cube *cube, double residual, size_t iterations, bool converged)
{
    double figures[] = {[OBSERVED] = cube->observed,
                        [RESIDUAL] = fmax(residual, 0),
                        [ITERATIONS] = (double)iterations,
                        [CONVERGED] = converged};
    stage->state[FACTOR_FIT] = matrix_from(figures, 1, N_FIT_FIGURES);
}

static void projection_free(void *tables)
{
    Projection *projection = tables;
    matrix_free(projection->basis);
    matrix_free(projection->gram);
    g_free(projection);
}

void factors_prepare(Stage *stage, Matrix *basis, bool non_negative)
{
    stage->out = layout_numbered("C", basis->rows);
    stage_keep(stage, g_memdup2(&(Projection){basis, row_gram(basis), non_negative}, sizeof(Projection)),
               projection_free);
}

/* Zeroes the missing cells of a row, and returns the Gram matrix of the basis over the others. */
static Matrix *leave_out_missing(const Projection *projection, double *cells, size_t *present)
{
    const Matrix *basis = projection->basis;
    Matrix *gram = matrix_copy(projection->gram);
    for (size_t cell = 0; cell < basis->cols; cell++) {
        if (!isnan(cells[cell]))
            continue;
        cells[cell] = 0;
        --*present;
        for (size_t f = 0; f < basis->rows; f++)
            for (size_t g = 0; g < basis->rows; g++)
                matrix_row(gram, f)[g] -= matrix_row(basis, f)[cell] * matrix_row(basis, g)[cell];
    }
    return gram;
}

void factors_apply(const Stage *stage, Row *row)
{
    const Projection *projection = stage->tables;
    size_t rank = projection->basis->rows;
    size_t width = stage->in->width;
    size_t present = width;
    g_autofree double *filled = isnan(dot(row->in, row->in, width)) ? g_memdup2(row->in, width * sizeof *filled) : NULL;
    g_autoptr(Matrix) own_gram = filled ? leave_out_missing(projection, filled, &present) : NULL;
    const double *cells = filled ? filled : row->in;
    const Matrix *gram = filled ? own_gram : projection->gram;
    g_autofree double *pull = g_new(double, rank);
    for (size_t f = 0; f < rank; f++)
        pull[f] = dot(matrix_row(projection->basis, f), cells, width);
    solve_normal_equations(gram, pull, projection->non_negative, row->out);
    if (!row->remarks.details)
        return;
    double total = dot(cells, cells, width);
    double residual = fmax(0, total - dot(pull, row->out, rank));
    row_add_detail(row, "component_scores", row->out, rank);
    row_add_figure(row, "residual", sqrt(residual / (double)present));
    row_add_figure(row, "residual_percent", 100 * residual / total);
    const double *fit = stage->state[FACTOR_FIT]->data;
    if (residual / total > fmax(0.5, OUTLYING_RESIDUAL * fit[RESIDUAL] / fit[OBSERVED]))
        json_append_flag(row->remarks.flags, FLAG_UNLIKE_TRAINING,
                         "the model's components leave %.0f%% of this sample unexplained, against %.2g%% in training",
                         100 * residual / total, 100 * fit[RESIDUAL] / fit[OBSERVED]);
}

static double peak_position(const Axis *axis, const double *loading)
{
    size_t peak = 0;
    for (size_t j = 1; j < axis->n; j++)
        peak = fabs(loading[j]) > fabs(loading[peak]) ? j : peak;
    return axis->at[peak];
}

json_t *factors_describe_peak(const Stage *stage, size_t component)
{
    const Axis *axes = stage->in->axes;
    return json_pack("{sf sf}", "excitation_peak",
                     peak_position(&axes[EXCITATION], matrix_row(stage->state[FACTOR_EXCITATION], component)),
                     "emission_peak",
                     peak_position(&axes[EMISSION], matrix_row(stage->state[FACTOR_EMISSION], component)));
}

json_t *factors_describe(const Stage *stage)
{
    const Axis *axes = stage->in->axes;
    const double *fit = stage->state[FACTOR_FIT]->data;
    json_t *components = json_array();
    for (size_t f = 0; f < stage->state[FACTOR_EMISSION]->rows; f++) {
        const double *emission = matrix_row(stage->state[FACTOR_EMISSION], f);
        const double *excitation = matrix_row(stage->state[FACTOR_EXCITATION], f);
        json_t *component = factors_describe_peak(stage, f);
        json_object_set_new(component, "excitation", json_figures(excitation, axes[EXCITATION].n));
        json_object_set_new(component, "emission", json_figures(emission, axes[EMISSION].n));
        json_array_append_new(components, component);
    }
    json_t *findings =
        json_pack("{so so so sb so}", "explained_variance", json_figure(100 * (1 - fit[RESIDUAL] / fit[OBSERVED])),
                  "residual_sum_of_squares", json_figure(fit[RESIDUAL]), "iterations",
                  json_count((size_t)fit[ITERATIONS]), "converged", fit[CONVERGED] != 0, "components", components);
    json_object_update_new(findings, layout_to_json(stage->in));
    return findings;
}

static double median_detail(const json_t *members, const char *name)
{
    g_autofree double *values = g_new(double, json_array_size(members));
    for (size_t i = 0; i < json_array_size(members); i++)
        values[i] = fmax(0, json_get_number(json_array_get(members, i), name));
    return quantile_in_place(values, json_array_size(members), 0.5);
}

void factors_review(const Stage *stage, const Review *review)
{
    g_autoptr(Matrix) scores = cohort_member_means(review->output);
    g_autoptr(Matrix) gram = column_gram(scores);
    g_autoptr(Matrix) inverse = cholesky_inverse(gram);
    g_autoptr(Matrix) pulled = product(scores, inverse);
    double residual = OUTLYING_RESIDUAL * median_detail(review->members, "residual");
    double percent = pow(OUTLYING_RESIDUAL, 2) * median_detail(review->members, "residual_percent");
    for (size_t i = 0; i < scores->rows; i++) {
        json_t *member = json_array_get(review->members, i);
        double leverage = dot(matrix_row(scores, i), matrix_row(pulled, i), scores->cols);
        json_object_set_new(member, "leverage", json_figure(leverage));
        if (leverage > OUTLYING_LEVERAGE && (double)scores->rows >= SAMPLES_FOR_EACH_COMPONENT * (double)scores->cols)
            review_name_outlier(review, i, "leverage");
        if (json_get_number(member, "residual") > residual &&
            json_get_number(member, "residual_percent") > fmax(percent, 1e-6))
            review_name_outlier(review, i, "residual");
    }
    if (stage->state[FACTOR_FIT]->data[CONVERGED] == 0)
        json_append_text(review->warnings, "%s did not converge; try fewer `components` or more `iterations`",
                         stage->method->name);
}
