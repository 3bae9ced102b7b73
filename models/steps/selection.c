#include "models/steps/selection.h"

#include "models/base/order.h"
#include "models/numerics/neighbours.h"
#include "models/stats/separation.h"

#include <math.h>

Matrix *selection_of_highest(const Matrix *scores, size_t count)
{
    g_autofree double *lowness = g_new(double, scores->cols);
    for (size_t j = 0; j < scores->cols; j++)
        lowness[j] = -scores->data[j];
    g_autofree size_t *order = order_ascending(lowness, scores->cols);
    Matrix *marks = matrix_new(1, scores->cols);
    for (size_t k = 0; k < MIN(count, scores->cols); k++)
        marks->data[order[k]] = 1;
    return marks;
}

size_t selection_most_differing(const Cohort *cohort, size_t count, size_t *columns)
{
    g_autoptr(Matrix) contrasts = column_contrasts(cohort);
    for (size_t j = 0; j < contrasts->cols; j++)
        contrasts->data[j] = -fabs(contrasts->data[j]);
    return lowest_of(contrasts->data, contrasts->cols, count, columns);
}

bool selection_prepare_marked(Stage *stage, const Matrix *marks, GError **error)
{
    size_t *columns = g_new(size_t, marks->cols);
    stage_keep(stage, columns, g_free);
    size_t n = 0;
    for (size_t j = 0; j < marks->cols; j++)
        if (marks->data[j] != 0)
            columns[n++] = j;
    stage->idle = n == marks->cols && stage->in->names;
    stage->out = stage->idle ? NULL : layout_pick(stage->in, columns, n);
    return n > 0 || fail(error, ERROR_INVALID, "it keeps none of the %zu features", marks->cols);
}

bool selection_prepare(Stage *stage, GError **error)
{
    return selection_prepare_marked(stage, stage->state[SELECTION_KEPT], error);
}

void selection_apply(const Stage *stage, Row *row)
{
    const size_t *columns = stage->tables;
    for (size_t j = 0; j < stage->out->width; j++)
        row->out[j] = row->in[columns[j]];
}

json_t *selection_describe(const Stage *stage)
{
    return json_pack("{so so}", "offered", json_count(stage->in->width), "kept", json_count(stage->out->width));
}
