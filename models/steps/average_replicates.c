#include "models/base/method.h"

static Matrix *average(const Stage *stage UNUSED, const Member *member, Remarks remarks UNUSED, GError **error UNUSED)
{
    const Matrix *rows = member->rows;
    return rows->rows == 1 ? matrix_copy(rows) : mean_row(&rows, 1);
}

const Method average_replicates_step = {
    .name = "average-replicates",
    .summary = "Average a specimen's replicates at this point, in a recipe whose `replicates` is \"keep\".",
    .accepts = LAYOUT_ANY | LAYOUT_IMAGE,
    .takes_missing = true,
    .regroup = average,
    .trace = trace_by_name,
};
