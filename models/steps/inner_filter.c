/* The absorbance-based correction for a 1 cm cell seen at a right angle (Lakowicz; Kothawala et al. 2013):
 * each value is multiplied by 10 ^ ((A(excitation) + A(emission)) / 2). */
#include "models/steps/sides.h"

#include <math.h>

/* The total absorbance up to which the correction holds, and two that no absorbance spectrum reaches. */
static const double RELIABLE = 1.5;
static const double ABSURD = 12;
static const double BELOW_NOISE = -0.2;

static const Param params[] = {
    {"path_length", PARAM_NUMBER, "Of the cell in which the absorbance was measured, in cm.", "1.0", .low = 0.001,
     .high = 100},
    {0},
};

static Matrix *absorbance_along(const Stage *stage, Row *row, size_t axis)
{
    g_autoptr(Layout) layout = layout_spectrum(stage->in->axes[axis].at, stage->in->axes[axis].n);
    return row_side(row, SIDE_ABSORBANCE, layout);
}

static void apply(const Stage *stage, Row *row)
{
    g_autoptr(Matrix) emission = absorbance_along(stage, row, EMISSION);
    g_autoptr(Matrix) excitation = emission ? absorbance_along(stage, row, EXCITATION) : NULL;
    double path_length = json_get_number(stage->params, "path_length");
    double strongest = 0;
    double weakest = 0;
    for (size_t cell = 0; excitation && cell < stage->in->width; cell++) {
        double total =
            (emission->data[cell / excitation->cols] + excitation->data[cell % excitation->cols]) / path_length;
        row->out[cell] = row->in[cell] * exp(total * G_LN10 / 2);
        strongest = fmax(strongest, total);
        weakest = fmin(weakest, total);
    }
    if (row->remarks.details)
        row_add_figure(row, "total_absorbance", strongest);
    if (strongest > ABSURD || weakest < BELOW_NOISE)
        row_refuse(row, "its total absorbance runs from %.3g to %.3g, so the file is not an absorbance spectrum",
                   weakest, strongest);
    else if (strongest > RELIABLE)
        json_append_flag(
            row->remarks.flags, "strong-absorbance",
            "the total absorbance reaches %.3g, and the inner-filter correction holds to %g; dilute the sample",
            strongest, RELIABLE);
}

static bool review(const Stage *stage UNUSED, const Review *review, GError **error UNUSED)
{
    for (size_t i = 0; i < review->input->n; i++)
        if (json_get_number(json_array_get(review->members, i), "total_absorbance") > RELIABLE)
            review_name_outlier(review, i, "absorbance");
    return true;
}

const Method inner_filter_step = {
    .name = "inner-filter",
    .summary =
        "Undo the inner-filter effect with the sample's absorbance spectrum, which comes in the part `absorbance`.",
    .params = params,
    .accepts = LAYOUT_EEM,
    .cleans = true,
    .takes_missing = true,
    .needs = {[SIDE_ABSORBANCE] = true},
    .apply = apply,
    .review = review,
};
