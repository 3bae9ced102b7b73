#include "models/base/parallel.h"
#include "models/base/spool.h"
#include "models/steps/pixels.h"

/* Returns how many pixels were added. */
VECTORISED static size_t add_pixels(const Layout *layout, const ImageView *view, double *sums)
{
    g_autofree guint8 *usable = pixels_usable(layout, view);
    g_autofree double *values = g_new0(double, view->width);
    for (size_t c = 0; c < view->channels; c++)
        for (size_t line = 0; line < view->height; line++) {
            image_read_line(view, c, line, values);
            double sum = 0;
#pragma omp simd reduction(+ : sum)
            for (size_t x = 0; x < view->width; x++)
                sum += usable[line * view->width + x] ? values[x] : 0;
            sums[c] += sum;
        }
    spool_release_bytes(view->pixels);
    size_t count = 0;
    for (size_t i = 0; i < view->height * view->width; i++)
        count += usable[i];
    return count;
}

/* A row for each replicate, or their mean where they have been averaged. */
static Matrix *regroup(const Stage *stage, const Member *member, Remarks remarks UNUSED, GError **error)
{
    g_autoptr(Matrix) spectra = matrix_new(member->specimen->len, stage->in->width);
    for (size_t r = 0; r < spectra->rows; r++) {
        const Sample *sample = member->specimen->pdata[r];
        size_t count = 0;
        for (size_t v = 0; v < sample->views->len; v++)
            count += add_pixels(stage->in, &g_array_index(sample->views, ImageView, v), matrix_row(spectra, r));
        if (count == 0)
            return fail_null(error, ERROR_INVALID, "the mask leaves sample %s no pixels", sample_name(sample));
        for (size_t c = 0; c < spectra->cols; c++)
            matrix_row(spectra, r)[c] /= (double)count;
    }
    return member->rows->rows == spectra->rows ? g_steal_pointer(&spectra)
                                               : mean_row((const Matrix *const *)&spectra, 1);
}

const Method mean_spectrum_step = {
    .name = "mean-spectrum",
    .summary = "Average an image's pixels, over all its fields of view, into one spectrum.",
    .accepts = LAYOUT_IMAGE,
    .prepare = pixels_prepare,
    .regroup = regroup,
};
