#include "models/steps/sides.h"

static void apply(const Stage *stage, Row *row)
{
    g_autoptr(Matrix) blank = row_side(row, SIDE_BLANK, stage->in);
    for (size_t cell = 0; blank && cell < blank->cols; cell++)
        row->out[cell] = row->in[cell] - blank->data[cell];
}

const Method subtract_blank_step = {
    .name = "subtract-blank",
    .summary = "Subtract the EEM of the solvent, which comes in the part `blank`.",
    .accepts = LAYOUT_EEM,
    .cleans = true,
    .takes_missing = true,
    .needs = {[SIDE_BLANK] = true},
    .may_follow = "average-replicates, crop, inner-filter",
    .apply = apply,
};
