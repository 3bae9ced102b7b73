/* Removes scatter after Bahram et al. (2006): the bands are cut out of each emission scan, and filled along it. */
#include "models/base/method.h"
#include "models/numerics/pchip.h"

#include <math.h>

typedef enum { KEPT, CUT, DARK } Cell;

static const Param params[] = {
    {"rayleigh", PARAM_NUMBER, "Half the width of the first-order Rayleigh band, in nm; 0 leaves a band in.", "12.0",
     .low = 0, .high = 100},
    {"rayleigh_second", PARAM_NUMBER, "The same for the second order.", "12.0", .low = 0, .high = 100},
    {"raman", PARAM_NUMBER, "The same for the first-order Raman band.", "10.0", .low = 0, .high = 100},
    {"raman_second", PARAM_NUMBER, "The same for its second order.", "10.0", .low = 0, .high = 100},
    {"raman_shift", PARAM_NUMBER, "The solvent's Raman shift in 1/cm; the default is water's.", "3400.0", .low = 100,
     .high = 5000},
    {"fill", PARAM_TEXT, "Fill the bands by shape-preserving cubic interpolation, or leave them missing.",
     "\"interpolate\"", .choices = "interpolate missing"},
    {0},
};

static bool within(const Stage *stage, const char *band, double distance)
{
    double half_width = json_get_number(stage->params, band);
    return half_width > 0 && fabs(distance) <= half_width;
}

/* The table says what becomes of each cell. */
static bool prepare(Stage *stage, GError **error UNUSED)
{
    const Axis *axes = stage->in->axes;
    guint8 *cells = g_new(guint8, stage->in->width);
    for (size_t cell = 0; cell < stage->in->width; cell++) {
        double emission = axes[EMISSION].at[cell / axes[EXCITATION].n];
        double excitation = axes[EXCITATION].at[cell % axes[EXCITATION].n];
        double raman = 1 / (1 / excitation - json_get_number(stage->params, "raman_shift") * 1e-7);
        bool cut = within(stage, "rayleigh", emission - excitation) || within(stage, "raman", emission - raman) ||
                   within(stage, "rayleigh_second", emission - 2 * excitation) ||
                   within(stage, "raman_second", emission - 2 * raman);
        cells[cell] = emission < excitation ? DARK : cut ? CUT : KEPT;
    }
    stage_keep(stage, cells, g_free);
    return true;
}

/* `scratch` has room for four scans, each with a point more. */
static void fill_scan(const Stage *stage, size_t column, double *row, double *scratch)
{
    const Axis *emission = &stage->in->axes[EMISSION];
    size_t stride = stage->in->axes[EXCITATION].n;
    const guint8 *cells = stage->tables;
    double *at = scratch, *known = at + emission->n + 1, *wanted = known + emission->n + 1,
           *filled = wanted + emission->n;
    /* Nothing is emitted below the excitation, which anchors the first band. */
    at[0] = nextafter(stage->in->axes[EXCITATION].at[column], 0);
    known[0] = 0;
    size_t n_known = 1;
    size_t n_wanted = 0;
    for (size_t j = 0, cell = column; j < emission->n; j++, cell += stride) {
        if (cells[cell] == CUT) {
            wanted[n_wanted++] = emission->at[j];
        } else if (cells[cell] == KEPT && !isnan(row[cell])) {
            at[n_known] = emission->at[j];
            known[n_known++] = row[cell];
        }
    }
    if (n_known == 1)
        return;
    pchip(at, known, n_known, wanted, n_wanted, filled);
    /* A band beside a missing cell stays missing: that may be a clipped peak, which no interpolation can guess. */
    for (size_t first = column, end = column; first < stage->in->width; first = end + stride) {
        for (end = first; end < stage->in->width && cells[end] == CUT;)
            end += stride;
        bool anchored = !(first > column && isnan(row[first - stride])) && !(end < stage->in->width && isnan(row[end]));
        for (size_t cell = first; cell < end; cell += stride, filled++)
            row[cell] = anchored ? *filled : NAN;
    }
}

static void apply(const Stage *stage, Row *row)
{
    const guint8 *cells = stage->tables;
    for (size_t cell = 0; cell < stage->in->width; cell++)
        row->out[cell] = cells[cell] == KEPT ? row->in[cell] : cells[cell] == DARK ? 0 : NAN;
    if (g_str_equal(json_get_text(stage->params, "fill"), "missing"))
        return;
    g_autofree double *scratch = g_new(double, 4 * (stage->in->axes[EMISSION].n + 1));
    for (size_t column = 0; column < stage->in->axes[EXCITATION].n; column++)
        fill_scan(stage, column, row->out, scratch);
}

const Method scatter_step = {
    .name = "scatter",
    .summary = "Remove first- and second-order Rayleigh and Raman scatter, and zero the emission below the excitation.",
    .params = params,
    .accepts = LAYOUT_EEM,
    .cleans = true,
    .takes_missing = true,
    .prepare = prepare,
    .apply = apply,
};
