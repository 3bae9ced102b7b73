/* Multiplicative scatter correction (Geladi et al. 1985) and its extension by polynomial baselines (Martens and Stark
 * 1991). A row is regressed on the training mean and the baseline terms, which are then taken off. */
#include "models/base/method.h"
#include "models/numerics/linalg.h"

#include <math.h>

enum { REFERENCE };

static const Param emsc_params[] = {
    {"degree", PARAM_INTEGER, "The degree of the baseline polynomial.", "2", .low = 0, .high = 8},
    {0},
};

typedef struct {
    Matrix *terms; /* the powers of the axis, then the reference */
    Matrix *weights;
} Regression;

static void regression_free(void *tables)
{
    Regression *regression = tables;
    matrix_free(regression->terms);
    matrix_free(regression->weights);
    g_free(regression);
}

static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    stage->state[REFERENCE] = cohort_mean(training);
    return true;
}

static bool prepare(Stage *stage, GError **error)
{
    size_t width = stage->in->width;
    size_t degree = json_get_count(stage->params, "degree");
    const double *reference = stage->state[REFERENCE]->data;
    const double *at = degree > 0 ? stage->in->axes[0].at : reference; /* the zeroth power needs no axis */
    double reach = degree > 0 ? (at[width - 1] - at[0]) / 2 : 1;
    Regression *regression = g_new0(Regression, 1);
    stage_keep(stage, regression, regression_free);
    regression->terms = polynomial_basis(at, width, degree + 1, at[0] + reach, reach);
    memcpy(matrix_row(regression->terms, degree + 1), reference, width * sizeof *reference);
    regression->weights = least_squares_weights(regression->terms, error);
    return regression->weights != NULL;
}

/* The weights over the cells that are present, whose missing values become zeros. */
static Matrix *weights_without_missing(const Matrix *all_terms, double *cells, GError **error)
{
    g_autoptr(Matrix) terms = matrix_copy(all_terms);
    for (size_t j = 0; j < terms->cols; j++) {
        for (size_t d = 0; d < terms->rows && isnan(cells[j]); d++)
            matrix_row(terms, d)[j] = 0;
        cells[j] = isnan(cells[j]) ? 0 : cells[j];
    }
    return least_squares_weights(terms, error);
}

static void apply(const Stage *stage, Row *row)
{
    const Regression *regression = stage->tables;
    size_t width = stage->in->width;
    size_t last = regression->terms->rows - 1;
    double gain = dot(matrix_row(regression->weights, last), row->in, width);
    g_autofree double *filled = isnan(gain) ? g_memdup2(row->in, width * sizeof *filled) : NULL;
    g_autoptr(Matrix) own_weights = filled ? weights_without_missing(regression->terms, filled, &row->refusal) : NULL;
    if (row->refusal)
        return;
    const Matrix *weights = own_weights ? own_weights : regression->weights;
    const double *cells = filled ? filled : row->in;
    gain = filled ? dot(matrix_row(weights, last), cells, width) : gain;
    if (!(gain > 1e-9)) {
        row_refuse(row, "it does not resemble the training mean (its gain against it is %.3g)", gain);
        return;
    }
    add_scaled(row->out, 1 / gain, row->in, width);
    for (size_t d = 0; d < last; d++)
        add_scaled(row->out, -dot(matrix_row(weights, d), cells, width) / gain, matrix_row(regression->terms, d),
                   width);
}

const Method msc_step = {
    .name = "msc",
    .summary = "Remove each row's offset and gain against the training mean.",
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_VALUES,
    .keeps_layout = true,
    .takes_missing = true,
    .arrays = {{.name = "reference", .shape = "1i"}},
    .fit = fit,
    .prepare = prepare,
    .apply = apply,
};

const Method emsc_step = {
    .name = "emsc",
    .summary = "Remove each spectrum's polynomial baseline and gain against the training mean.",
    .params = emsc_params,
    .accepts = LAYOUT_SPECTRUM,
    .learns = LEARNS_FROM_VALUES,
    .keeps_layout = true,
    .arrays = {{.name = "reference", .shape = "1i"}},
    .fit = fit,
    .prepare = prepare,
    .apply = apply,
};
