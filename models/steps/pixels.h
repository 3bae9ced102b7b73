/* What the steps that read an image's pixels share. The rows of an image cohort are only its mean spectra; the pixels
 * stay with its samples, and the masks that are to apply travel with the layout. */
#pragma once

#include "models/base/method.h"

/* One byte for each pixel: 1 where it is finite and passes the layout's masks. For g_free. */
guint8 *pixels_usable(const Layout *layout, const ImageView *view);

/* For prepare: the output is spectra on the image's wavelengths. */
bool pixels_prepare(Stage *stage, GError **error);

/* The note by which `kernels` tells later steps where its rows lie: an array with a Raster for each field of view. */
#define NOTE_RASTERS "rasters"

typedef struct {
    size_t height, width;
    guint8 cells[]; /* 1 for each kernel that became a row */
} Raster;
