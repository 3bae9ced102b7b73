#include "models/steps/pixels.h"

#include "models/base/order.h"
#include "models/base/parallel.h"

#include <math.h>

/* Each pixel's mean over the channels, and then its highest value. */
VECTORISED static Matrix *measure_pixels(const ImageView *view)
{
    Matrix *measures = matrix_new(2, view->height * view->width);
    g_autofree double *values = g_new0(double, view->width);
    double share = 1 / (double)view->channels;
    for (size_t line = 0; line < view->height; line++)
        for (size_t c = 0; c < view->channels; c++) {
            double *restrict mean = matrix_row(measures, 0) + line * view->width;
            double *restrict peak = matrix_row(measures, 1) + line * view->width;
            image_read_line(view, c, line, values);
            for (size_t x = 0; x < view->width; x++) {
                mean[x] += share * values[x];
                peak[x] = values[x] > peak[x] ? values[x] : peak[x];
            }
        }
    return measures;
}

/* A detector of 8 bits or more clips at one less than a power of two. */
static double saturation(const json_t *mask, const ImageView *view)
{
    double given = json_get_number(mask, "level");
    double bits = log2(view->highest + 1);
    return !json_get_flag(mask, "saturated")  ? INFINITY
           : !isnan(given)                    ? given
           : bits >= 8 && bits == round(bits) ? view->highest
                                              : INFINITY;
}

static double median_of_usable(const Matrix *measures, const guint8 *usable)
{
    g_autofree double *kept = g_new(double, measures->cols);
    size_t n = 0;
    for (size_t i = 0; i < measures->cols; i++)
        if (usable[i])
            kept[n++] = measures->data[i];
    return quantile_in_place(kept, n, 0.5);
}

static void apply_mask(const json_t *mask, const ImageView *view, const Matrix *measures, guint8 *usable)
{
    double level = saturation(mask, view);
    double dark = json_get_number(mask, "dark");
    for (size_t i = 0; i < measures->cols; i++)
        usable[i] &= measures->data[i] > dark && matrix_row(measures, 1)[i] < level;
    if (!json_object_get(mask, "bright"))
        return;
    double bright = json_get_number(mask, "bright") * median_of_usable(measures, usable);
    bool keeps_bright = g_str_equal(json_get_text(mask, "keep"), "bright");
    for (size_t i = 0; i < measures->cols; i++)
        usable[i] &= (measures->data[i] > bright) == keeps_bright;
}

guint8 *pixels_usable(const Layout *layout, const ImageView *view)
{
    g_autoptr(Matrix) measures = measure_pixels(view);
    guint8 *usable = g_malloc(measures->cols);
    for (size_t i = 0; i < measures->cols; i++)
        usable[i] = fabs(measures->data[i]) < 1e30;
    for (size_t m = 0; m < json_array_size(layout->masks); m++)
        apply_mask(json_array_get(layout->masks, m), view, measures, usable);
    return usable;
}

bool pixels_prepare(Stage *stage, GError **error UNUSED)
{
    stage->out = layout_spectrum(stage->in->axes[0].at, stage->in->width);
    return true;
}
