#include "models/steps/sides.h"

#include "models/numerics/linalg.h"
#include "models/numerics/resample.h"

Matrix *row_side(Row *row, Side side, const Layout *layout)
{
    g_autoptr(Matrix) mean = matrix_new(1, layout->width);
    g_autofree double *moved = g_new(double, layout->width);
    for (size_t s = 0; s < row->n_samples; s++) {
        const Sample *file = row->samples[s]->sides[side];
        if (!file)
            return fail_null(&row->refusal, ERROR_INVALID, "it needs its %s, in the part `%s`", side_names[side],
                             side_names[side]);
        g_autoptr(Resampler) resampler = resampler_new(file->layout, layout, NULL, &row->refusal);
        if (!resampler)
            return fail_null_within(&row->refusal, "its %s %s: ", side_names[side], sample_name(file));
        resample_row(resampler, file->values->data, moved);
        add_scaled(mean->data, 1 / (double)row->n_samples, moved, layout->width);
    }
    return g_steal_pointer(&mean);
}
