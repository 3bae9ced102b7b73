#include "models/base/method.h"
#include "models/numerics/linalg.h"

#include <math.h>

enum { CENTRE, SPREAD };

static const Param params[] = {
    {"method", PARAM_TEXT,
     "After centring, `standard` divides by the standard deviation, `pareto` by its root and `centre` by nothing.",
     "\"standard\"", .choices = "standard pareto centre"},
    {0},
};

static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    const char *method = json_get_text(stage->params, "method");
    g_autoptr(Matrix) rows = cohort_stack(training);
    Matrix *spread = stage->state[SPREAD] = standardise_columns(rows, &stage->state[CENTRE]);
    if (!g_str_equal(method, "standard"))
        for (size_t j = 0; j < spread->cols; j++)
            spread->data[j] = g_str_equal(method, "pareto") ? sqrt(spread->data[j]) : 1;
    return true;
}

static void apply(const Stage *stage, Row *row)
{
    const double *centre = stage->state[CENTRE]->data;
    const double *spread = stage->state[SPREAD]->data;
    for (size_t j = 0; j < stage->in->width; j++)
        row->out[j] = (row->in[j] - centre[j]) / spread[j];
}

const Method scale_step = {
    .name = "scale",
    .summary = "Centre and scale each column by the training rows.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_VALUES,
    .keeps_layout = true,
    .arrays = {{.name = "centre", .shape = "1i"}, {.name = "spread", .shape = "1i"}},
    .fit = fit,
    .apply = apply,
};
