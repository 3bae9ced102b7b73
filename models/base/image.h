/* A field of view of a spectral image, with its pixels in the type that the file had. */
#pragma once

#include "models/base/json.h"

typedef enum {
    PIXEL_U8,
    PIXEL_U16,
    PIXEL_U32,
    PIXEL_I8,
    PIXEL_I16,
    PIXEL_I32,
    PIXEL_F32,
    PIXEL_F64,
    N_PIXEL_TYPES
} PixelType;

typedef struct {
    size_t height, width, channels;
    PixelType type;
    double highest; /* of its values */
    double sum;     /* of those that are finite */
    GBytes *pixels; /* by channel, then by line, in ascending order of wavelength; NULL where they are not loaded */
} ImageView;

size_t pixel_size(PixelType type);
size_t image_bytes(const ImageView *view);

/* An array of Views that owns their pixels. */
GArray *images_new(void);

/* One line of one channel. */
void image_read_line(const ImageView *view, size_t channel, size_t line, double *out);

/* Sets `highest` and `sum`. Adds each channel's finite values to `sums`, and their number to `counts`. */
void image_measure(ImageView *view, double *sums, double *counts);

/* All but the pixels, as a list; and back, which gives NULL where the list is damaged. */
json_t *images_describe(const GArray *views);
GArray *images_from_description(const json_t *description, size_t channels);
