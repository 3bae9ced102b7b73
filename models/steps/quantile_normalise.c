/* Quantile normalisation (Bolstad et al. 2003) to the mean of the sorted training rows. Equal values get the reference
 * at their mean rank, as in limma. */
#include "models/base/method.h"
#include "models/base/order.h"

enum { REFERENCE };

static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    Matrix *reference = stage->state[REFERENCE] = matrix_new(1, stage->in->width);
    double share = 1 / (double)cohort_count_rows(training);
    for (const Member *member = training->members; member < training->members + training->n; member++)
        for (size_t r = 0; r < member->rows->rows; r++) {
            const double *row = matrix_row(member->rows, r);
            g_autofree size_t *order = order_ascending(row, reference->cols);
            for (size_t rank = 0; rank < reference->cols; rank++)
                reference->data[rank] += share * row[order[rank]];
        }
    return true;
}

static void apply(const Stage *stage, Row *row)
{
    const double *reference = stage->state[REFERENCE]->data;
    size_t n = stage->in->width;
    g_autofree size_t *order = order_ascending(row->in, n);
    for (size_t first = 0, last = 0; first < n; first = ++last) {
        while (last + 1 < n && row->in[order[last + 1]] == row->in[order[first]])
            last++;
        double value = (reference[(first + last) / 2] + reference[(first + last + 1) / 2]) / 2;
        for (size_t rank = first; rank <= last; rank++)
            row->out[order[rank]] = value;
    }
}

const Method quantile_normalise_step = {
    .name = "quantile-normalise",
    .summary = "Give every sample the distribution of values that the training samples have on average.",
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_VALUES,
    .keeps_layout = true,
    .arrays = {{.name = "reference", .shape = "1i"}},
    .fit = fit,
    .apply = apply,
};
