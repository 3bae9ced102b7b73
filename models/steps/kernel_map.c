/* From each kernel's spectrum to its place on a UMAP of their compressed scalograms, and its intensity.
 *
 * The scalograms of one study would fill tens of gigabytes, so they exist only a block at a time, in single precision,
 * and are reduced at once to their principal components. The map is fitted on a random sample of the kernels. */
#include "models/base/parallel.h"
#include "models/numerics/linalg.h"
#include "models/numerics/umap.h"
#include "models/stats/separation.h"
#include "models/steps/selection.h"
#include "models/steps/surface.h"
#include "models/steps/wavelets.h"

#include <math.h>

enum { CENTRE, DIRECTIONS, ROWS, MAP };
enum { BLOCK = 64, ROWS_FOR_COMPONENTS = 512, SURFACE_SIDE = 64, TOP_ELEMENTS = 40 };

static const Param params[] = {
    WAVELET_PARAMS,
    POWER_PARAMS,
    {"components", PARAM_INTEGER, "Principal components of the scalograms that the map is made from.", "16", .low = 2,
     .high = 200},
    {"neighbours", PARAM_INTEGER, "As for `umap`.", "15", .low = 2, .high = UMAP_MOST_NEIGHBOURS},
    {"rows", PARAM_INTEGER, "The map is fitted on at most this many kernels, drawn at random.", "2000", .low = 100,
     .high = 100000},
    {0},
};

typedef struct {
    Scalogram *scalogram;
    size_t width;
    float *transform; /* NULL for long spectra */
    float *directions;
    Matrix *offsets; /* the centre's own components */
} Tables;

static void tables_free(void *data)
{
    Tables *tables = data;
    scalogram_free(tables->scalogram);
    g_free(tables->transform);
    g_free(tables->directions);
    matrix_free(tables->offsets);
    g_free(tables);
}

static bool begin_tables(Stage *stage, GError **error)
{
    Scalogram *scalogram = stage->tables ? NULL : scalogram_new(wavelets_shape(stage), error);
    if (scalogram) {
        const Matrix *matrix = scalogram_matrix(scalogram);
        Tables tables = {scalogram, scalogram_width(scalogram), matrix ? matrix_to_floats(matrix) : NULL, NULL, NULL};
        stage_keep(stage, g_memdup2(&tables, sizeof tables), tables_free);
    }
    return stage->tables != NULL;
}

/* A spectrum's shape, apart from its brightness. */
static void scale_to_peak(const double *spectrum, size_t n, double *out)
{
    double peak = 1e-300;
    for (size_t j = 0; j < n; j++)
        peak = MAX(peak, fabs(spectrum[j]));
    for (size_t j = 0; j < n; j++)
        out[j] = spectrum[j] / peak;
}

static float *compressed_scalograms(const Stage *stage, const Matrix *spectra, Span block)
{
    const Tables *tables = stage->tables;
    g_autoptr(Matrix) shapes = matrix_new(block.n, spectra->cols);
    for (size_t r = 0; r < block.n; r++)
        scale_to_peak(matrix_row(spectra, block.first + r), spectra->cols, matrix_row(shapes, r));
    g_autofree float *narrow = matrix_to_floats(shapes);
    g_autoptr(Matrix) exact = tables->transform ? NULL : matrix_new(block.n, tables->width);
    for (size_t r = 0; exact && r < block.n; r++)
        scalogram_apply(tables->scalogram, matrix_row(shapes, r), matrix_row(exact, r));
    float *values = exact ? matrix_to_floats(exact)
                          : floats_by_transpose(narrow, block.n, tables->transform, tables->width, spectra->cols);
    power_compress_quickly(values, block.n * tables->width, (float)json_get_number(stage->params, "power"),
                           (float)json_get_number(stage->params, "floor"));
    return values;
}

typedef struct {
    const Stage *stage;
    const Matrix *spectra;
    Matrix *out; /* the components; or once there is a map, the places */
} Passage;

static bool pass_block(void *context, size_t index, GError **error UNUSED)
{
    const Passage *passage = context;
    const Stage *stage = passage->stage;
    const Tables *tables = stage->tables;
    Span block = {index * BLOCK, MIN(BLOCK, passage->spectra->rows - index * BLOCK)};
    size_t count = tables->offsets->cols;
    g_autofree float *values = compressed_scalograms(stage, passage->spectra, block);
    g_autofree float *projected = floats_by_transpose(values, block.n, tables->directions, count, tables->width);
    g_autoptr(Matrix) components = matrix_new(block.n, count);
    for (size_t cell = 0; cell < block.n * count; cell++)
        components->data[cell] = projected[cell] - tables->offsets->data[cell % count];
    double *out = matrix_row(passage->out, block.first);
    if (!stage->state[MAP]) {
        memcpy(out, components->data, matrix_bytes(components));
        return true;
    }
    umap_place(stage->state[ROWS], stage->state[MAP], json_get_count(stage->params, "neighbours"), components, out, 3);
    for (size_t r = 0; r < block.n; r++)
        out[3 * r + 2] = mean_of(matrix_row(passage->spectra, block.first + r), passage->spectra->cols);
    return true;
}

static Matrix *pass_all(const Stage *stage, const Matrix *spectra, size_t width)
{
    Matrix *out = matrix_new(spectra->rows, width);
    parallel_for((spectra->rows + BLOCK - 1) / BLOCK, pass_block, &(Passage){stage, spectra, out}, NULL);
    return out;
}

static bool prepare(Stage *stage, GError **error)
{
    if (!begin_tables(stage, error))
        return false;
    Tables *tables = stage->tables;
    if (stage->state[CENTRE]->cols != tables->width)
        return fail(error, ERROR_INVALID, "its arrays do not fit its wavelet");
    if (tables->offsets)
        return true;
    tables->directions = matrix_to_floats(stage->state[DIRECTIONS]);
    tables->offsets = product_by_transpose(stage->state[CENTRE], stage->state[DIRECTIONS]);
    stage->out = layout_features(g_strsplit("UMAP 1,UMAP 2,intensity", ",", -1));
    return true;
}

static bool fit(Stage *stage, const Cohort *training, GError **error)
{
    if (!begin_tables(stage, error))
        return false;
    g_autoptr(Matrix) few =
        cohort_draw_rows(training, ROWS_FOR_COMPONENTS, random_stream(stage->random, "components", 0));
    g_autofree float *values = compressed_scalograms(stage, few, (Span){0, few->rows});
    Matrix *scalograms = matrix_new(few->rows, ((const Tables *)stage->tables)->width);
    for (size_t cell = 0; cell < scalograms->rows * scalograms->cols; cell++)
        scalograms->data[cell] = values[cell];
    stage->state[CENTRE] = centre_columns(scalograms);
    g_autoptr(Svd) svd = svd_of(scalograms, error);
    if (!svd || svd->rank == 0)
        return svd && fail(error, ERROR_INVALID, "all kernels have the same shape");
    stage->state[DIRECTIONS] = svd_directions(svd, MIN(svd->rank, json_get_count(stage->params, "components")));
    if (!prepare(stage, error))
        return false;
    g_autoptr(Matrix) drawn = cohort_draw_rows(training, json_get_count(stage->params, "rows"), stage->random);
    stage->state[ROWS] = pass_all(stage, drawn, stage->state[DIRECTIONS]->rows);
    stage->state[MAP] =
        umap_fit(stage->state[ROWS], (UmapOptions){json_get_count(stage->params, "neighbours"), 2, 1, 0.1},
                 random_stream(stage->random, "map", 0));
    return true;
}

static Matrix *regroup(const Stage *stage, const Member *member, Remarks remarks UNUSED, GError **error UNUSED)
{
    return pass_all(stage, member->rows, 3);
}

/* The members' mean spectra as scalograms. Those of the latest wavelet are remembered. */
static const Cohort *mean_scalograms(const Stage *stage, const Cohort *training, GError **error)
{
    ScalogramShape shape = wavelets_shape(stage);
    g_autofree char *key =
        g_strdup_printf("%s %zu %a %a %zu", shape.wavelet, shape.scales, shape.low, shape.high, shape.precision);
    if (g_strcmp0(cohort_recall(training, "wavelet"), key) == 0)
        return cohort_recall(training, "mean scalograms");
    g_autoptr(Scalogram) scalogram = scalogram_new(shape, error);
    if (!scalogram)
        return NULL;
    Matrix *means = cohort_recall(training, "mean spectra");
    means = means
                ? means
                : cohort_remember(training, "mean spectra", cohort_member_means(training), (GDestroyNotify)matrix_free);
    g_autoptr(Layout) layout = layout_numbered("", scalogram_width(scalogram));
    Cohort *scalograms = cohort_like(training, layout, 1);
    for (size_t i = 0; i < training->n; i++) {
        scale_to_peak(matrix_row(means, i), means->cols, matrix_row(means, i));
        scalogram_apply(scalogram, matrix_row(means, i), scalograms->owned[i]->data);
    }
    cohort_remember(training, "wavelet", g_steal_pointer(&key), g_free);
    return cohort_remember(training, "mean scalograms", scalograms, (GDestroyNotify)cohort_free);
}

/* As in the study, the wavelet and the power are those under which the mean spectra separate best: by the
 * Davies-Bouldin index of five averaged maps of the scalograms' most differing elements. */
static bool rehearse(const Stage *stage, const Cohort *training, double *cost, GError **error)
{
    const Cohort *scalograms = mean_scalograms(stage, training, error);
    if (!scalograms)
        return false;
    g_autoptr(Cohort) compressed = cohort_like(training, scalograms->layout, 1);
    for (size_t i = 0; i < training->n; i++)
        power_compress(scalograms->owned[i]->data, scalograms->layout->width, json_get_number(stage->params, "power"),
                       json_get_number(stage->params, "floor"), compressed->owned[i]->data);
    size_t columns[TOP_ELEMENTS];
    g_autoptr(Cohort) top =
        cohort_pick_columns(compressed, columns, selection_most_differing(compressed, TOP_ELEMENTS, columns));
    g_autoptr(Matrix) rows = cohort_stack(top);
    g_autoptr(Matrix) map = umap_fit(rows, (UmapOptions){15, 2, 5, 0.1}, stage->random);
    g_autoptr(Layout) plane = layout_numbered("", 2);
    g_autoptr(Cohort) places = cohort_like(training, plane, 1);
    for (size_t i = 0; i < training->n; i++)
        memcpy(places->owned[i]->data, matrix_row(map, i), 2 * sizeof(double));
    *cost = davies_bouldin(places);
    return true;
}

static bool review(const Stage *stage, const Review *review, GError **error UNUSED)
{
    Surface surface = surface_over(review->output, SURFACE_SIDE);
    json_t *described = surface_describe_axes(&surface);
    json_object_update_new(described, surface_describe(&surface, review->output));
    json_t *by_class = review->classes && stage->n_classes > 1 ? json_object() : NULL;
    for (size_t c = 0; by_class && c < stage->n_classes; c++) {
        g_autoptr(Cohort) members = cohort_of_class(review->output, (int)c);
        json_object_set_new(by_class, review->classes[c], surface_describe(&surface, members));
    }
    json_object_set_new(described, "classes", by_class);
    json_object_update_new(
        review->findings,
        json_pack("{so so}", "n_kernels", json_count(cohort_count_rows(review->output)), "surface", described));
    return true;
}

const Method kernel_map_step = {
    .name = "kernel-map",
    .summary = "Place each kernel on a UMAP of their compressed scalograms, and give its intensity.",
    .params = params,
    .accepts = LAYOUT_SPECTRUM,
    .learns = LEARNS_FROM_VALUES,
    .arrays = {{.name = "centre", .shape = "1w"},
               {.name = "directions", .shape = "dw"},
               {.name = "rows", .shape = "nd", .holds_training_rows = true},
               {.name = "map", .shape = "n2", .holds_training_rows = true}},
    .check = wavelets_check,
    .rehearse = rehearse,
    .fit = fit,
    .prepare = prepare,
    .regroup = regroup,
    .describe = wavelets_describe,
    .review = review,
};
