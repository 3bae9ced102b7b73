/* Raman units (Lawaetz and Stedmon 2009). */
#include "models/numerics/linalg.h"
#include "models/steps/sides.h"

#include <math.h>

static const Param params[] = {
    {"excitation", PARAM_NUMBER, "Where the blank's Raman band is measured, in nm.", "350.0", .low = 200, .high = 1000},
    {"emission", PARAM_RANGE, "The emission that it is integrated over.", .fallback = "[371.0, 428.0]"},
    {0},
};

/* The table is the layout of that one scan, in steps of about a quarter of a nanometre. */
static bool prepare(Stage *stage, GError **error)
{
    Range range = param_range(json_object_get(stage->params, "emission"));
    if (range.high - range.low > 1000)
        return fail(error, ERROR_INVALID, "`emission` may be at most 1000 nm wide");
    size_t steps = (size_t)ceil(4 * (range.high - range.low));
    g_autofree double *at = g_new(double, steps + 1);
    for (size_t i = 0; i <= steps; i++)
        at[i] = range.low + (range.high - range.low) * (double)i / (double)steps;
    stage_keep(stage, layout_eem(at, steps + 1, &(double){json_get_number(stage->params, "excitation")}, 1),
               (GDestroyNotify)layout_unref);
    return true;
}

static void apply(const Stage *stage, Row *row)
{
    const Layout *scan = stage->tables;
    g_autoptr(Matrix) band = row_side(row, SIDE_BLANK, scan);
    if (!band)
        return;
    double area = trapezoid(scan->axes[EMISSION].at, band->data, band->cols);
    if (area > 0)
        add_scaled(row->out, 1 / area, row->in, stage->in->width);
    else
        row_refuse(row, "its blank has no Raman band above zero, or has missing cells there");
}

const Method raman_units_step = {
    .name = "raman-units",
    .summary = "Divide by the area of the water Raman band in the blank.",
    .params = params,
    .accepts = LAYOUT_EEM,
    .cleans = true,
    .takes_missing = true,
    .needs = {[SIDE_BLANK] = true},
    .prepare = prepare,
    .apply = apply,
};
