#include "models/base/method.h"
#include "models/numerics/linalg.h"

static Matrix *average(const Stage *stage UNUSED, const Matrix *rows)
{
    Matrix *mean = matrix_new(1, rows->cols);
    for (size_t r = 0; r < rows->rows; r++)
        add_scaled(mean->data, 1 / (double)rows->rows, matrix_row(rows, r), rows->cols);
    return mean;
}

const Method average_replicates_step = {
    .name = "average-replicates",
    .summary = "Average a specimen's replicates at this point, in a recipe whose `replicates` is \"keep\".",
    .accepts = LAYOUT_ANY,
    .regroup = average,
};
