#include "models/base/image.h"

#include "models/base/limits.h"
#include "models/base/parallel.h"

#include <math.h>

static const char *const type_names[N_PIXEL_TYPES] = {"uint8", "uint16", "uint32",  "int8",
                                                      "int16", "int32",  "float32", "float64"};

size_t pixel_size(PixelType type)
{
    static const size_t sizes[N_PIXEL_TYPES] = {1, 2, 4, 1, 2, 4, 4, 8};
    return sizes[type];
}

size_t image_bytes(const ImageView *view)
{
    return view->height * view->width * view->channels * pixel_size(view->type);
}

static void image_clear(void *view)
{
    g_bytes_unref(((ImageView *)view)->pixels);
}

GArray *images_new(void)
{
    GArray *views = g_array_new(FALSE, FALSE, sizeof(ImageView));
    g_array_set_clear_func(views, image_clear);
    return views;
}

/* The pixels need not be aligned. */
#define WIDEN(kind, Type)                                                                                              \
    case kind:                                                                                                         \
        for (size_t x = 0; x < n; x++) {                                                                               \
            Type value;                                                                                                \
            memcpy(&value, in + x * sizeof value, sizeof value);                                                       \
            out[x] = value;                                                                                            \
        }                                                                                                              \
        break

VECTORISED void image_read_line(const ImageView *view, size_t channel, size_t line, double *out)
{
    size_t n = view->width;
    const char *in = (const char *)g_bytes_get_data(view->pixels, NULL) +
                     (channel * view->height + line) * n * pixel_size(view->type);
    switch (view->type) {
        WIDEN(PIXEL_U8, guint8);
        WIDEN(PIXEL_U16, guint16);
        WIDEN(PIXEL_U32, guint32);
        WIDEN(PIXEL_I8, gint8);
        WIDEN(PIXEL_I16, gint16);
        WIDEN(PIXEL_I32, gint32);
        WIDEN(PIXEL_F32, float);
        WIDEN(PIXEL_F64, double);
    case N_PIXEL_TYPES:
        break;
    }
}

VECTORISED void image_measure(ImageView *view, double *sums, double *counts)
{
    g_autofree double *values = g_new0(double, view->width);
    double highest = -DBL_MAX;
    view->sum = 0;
    for (size_t line = 0; line < view->channels * view->height; line++) {
        image_read_line(view, line / view->height, line % view->height, values);
        double sum = 0;
        double count = 0;
#pragma omp simd reduction(+ : sum, count) reduction(max : highest)
        for (size_t x = 0; x < view->width; x++) {
            bool finite = fabs(values[x]) <= DBL_MAX;
            double value = finite ? values[x] : 0;
            sum += value;
            count += finite ? 1 : 0;
            highest = value > highest ? value : highest;
        }
        sums[line / view->height] += sum;
        counts[line / view->height] += count;
        view->sum += sum;
    }
    view->highest = highest;
}

json_t *images_describe(const GArray *views)
{
    json_t *list = json_array();
    for (const ImageView *view = (const void *)views->data; json_array_size(list) < views->len; view++)
        json_array_append_new(list, json_pack("{so so ss so so}", "height", json_count(view->height), "width",
                                              json_count(view->width), "type", type_names[view->type], "highest",
                                              json_figure(view->highest), "sum", json_figure(view->sum)));
    return list;
}

GArray *images_from_description(const json_t *description, size_t channels)
{
    g_autoptr(GArray) views = images_new();
    for (size_t v = 0; v < json_array_size(description); v++) {
        const json_t *entry = json_array_get(description, v);
        ImageView view = {json_get_count(entry, "height"),   json_get_count(entry, "width"), channels, 0,
                          json_get_number(entry, "highest"), json_get_number(entry, "sum"),  NULL};
        while (view.type < N_PIXEL_TYPES && g_strcmp0(type_names[view.type], json_get_text(entry, "type")) != 0)
            view.type++;
        if (view.type == N_PIXEL_TYPES ||
            (double)view.height * (double)view.width * (double)channels > LIMIT_VIEW_VALUES)
            return NULL;
        g_array_append_val(views, view);
    }
    return views->len > 0 ? g_steal_pointer(&views) : NULL;
}
