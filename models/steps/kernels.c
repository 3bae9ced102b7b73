/* Each square of pixels becomes a row: their mean spectrum. One that holds a masked pixel is left out. */
#include "models/base/spool.h"
#include "models/steps/pixels.h"

#include <math.h>

static const Param params[] = {
    {"size", PARAM_INTEGER, "Pixels along a kernel's side.", "3", .low = 1, .high = 256},
    {"most", PARAM_INTEGER, "A specimen with more kernels than this gives every second or third in each direction.",
     "250000", .low = 100, .high = 1e7},
    {0},
};

typedef struct {
    size_t size;  /* of a kernel */
    size_t pitch; /* from one to the next */
} Grid;

static size_t count_along(Grid grid, size_t pixels)
{
    return pixels < grid.size ? 0 : (pixels - grid.size) / grid.pitch + 1;
}

static Raster *find_kernels(const Layout *layout, const ImageView *view, Grid grid, size_t *count)
{
    size_t height = count_along(grid, view->height);
    size_t width = count_along(grid, view->width);
    Raster *raster = g_malloc0(sizeof(Raster) + height * width);
    *raster = (Raster){height, width};
    g_autofree guint8 *usable = pixels_usable(layout, view);
    spool_release_bytes(view->pixels);
    for (size_t cell = 0; cell < height * width; cell++) {
        const guint8 *corner = usable + (cell / width * view->width + cell % width) * grid.pitch;
        bool whole = true;
        for (size_t y = 0; y < grid.size; y++)
            for (size_t x = 0; x < grid.size; x++)
                whole &= corner[y * view->width + x];
        *count += raster->cells[cell] = whole;
    }
    return raster;
}

/* Returns the row after the last that it wrote. */
static double *average_kernels(const ImageView *view, Grid grid, const Raster *raster, double *row)
{
    g_autofree double *values = g_new0(double, view->width);
    g_autoptr(Matrix) sums = matrix_new(view->channels, view->width);
    double share = 1 / (double)(grid.size * grid.size);
    for (size_t down = 0; down < raster->height; down++) {
        memset(sums->data, 0, matrix_bytes(sums));
        for (size_t k = 0; k < view->channels * grid.size; k++) {
            double *restrict sum = matrix_row(sums, k / grid.size);
            image_read_line(view, k / grid.size, down * grid.pitch + k % grid.size, values);
            for (size_t x = 0; x < view->width; x++)
                sum[x] += values[x];
        }
        for (size_t across = 0; across < raster->width; across++)
            for (size_t c = 0; raster->cells[down * raster->width + across] && c < view->channels; c++, row++)
                for (size_t x = 0; x < grid.size; x++)
                    *row += share * matrix_row(sums, c)[across * grid.pitch + x];
    }
    spool_release_bytes(view->pixels);
    return row;
}

static Matrix *regroup(const Stage *stage, const Member *member, Remarks remarks, GError **error)
{
    g_autoptr(GPtrArray) views = g_ptr_array_new();
    Grid grid = {json_get_count(stage->params, "size"), json_get_count(stage->params, "size")};
    size_t all = 0;
    for (size_t r = 0; r < member->specimen->len; r++) {
        const GArray *own = ((const Sample *)member->specimen->pdata[r])->views;
        for (ImageView *view = (void *)own->data; view < (ImageView *)own->data + own->len; view++) {
            g_ptr_array_add(views, view);
            all += count_along(grid, view->height) * count_along(grid, view->width);
        }
    }
    grid.pitch *= (size_t)fmax(ceil(sqrt((double)all / json_get_number(stage->params, "most"))), 1);
    g_autoptr(GPtrArray) rasters = g_ptr_array_new_with_free_func(g_free);
    size_t count = 0;
    for (size_t v = 0; v < views->len; v++)
        g_ptr_array_add(rasters, find_kernels(stage->in, views->pdata[v], grid, &count));
    if (count == 0)
        return fail_null(error, ERROR_INVALID,
                         "sample %s has no kernel of %zu by %zu pixels that the mask leaves whole", member_name(member),
                         grid.size, grid.size);
    Matrix *rows = matrix_new(count, stage->in->width);
    double *next = rows->data;
    for (size_t v = 0; v < views->len; v++)
        next = average_kernels(views->pdata[v], grid, rasters->pdata[v], next);
    json_object_set_new(remarks.details, "kernels", json_count(count));
    if (remarks.notes)
        g_datalist_set_data_full(remarks.notes, NOTE_RASTERS, g_steal_pointer(&rasters),
                                 (GDestroyNotify)g_ptr_array_unref);
    return rows;
}

const Method kernels_step = {
    .name = "kernels",
    .summary = "Cut an image into small squares, and give each square's mean spectrum as a row.",
    .params = params,
    .accepts = LAYOUT_IMAGE,
    .prepare = pixels_prepare,
    .regroup = regroup,
};
