/* How a TIFF's pages make up channels and fields of view, by OME-XML, ImageJ's description or Zeiss's LSM record. */
#pragma once

#include "models/base/error.h"

#include <tiffio.h>

typedef struct {
    const char *format;
    size_t channels;
    GArray *wavelengths; /* of the channels; fewer, or none, where the file does not say */
    GArray *pages; /* for each field of view, the page of each channel; or its one page, where that holds them all */
} Stack;

/* From the present directory, which is the first. `samples` is its values per pixel, and `pages` counts those that are
 * not thumbnails. */
bool stack_read(TIFF *tiff, GBytes *file, size_t samples, size_t pages, Stack *stack, GError **error);
void stack_clear(Stack *stack);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stack, stack_clear)
