/* A UMAP of the training rows, on which any other row is then placed. */
#include "models/numerics/umap.h"
#include "models/base/method.h"
#include "models/stats/separation.h"

enum { ROWS, MAP };

static const Param params[] = {
    {"components", PARAM_INTEGER, "Dimensions of the map.", "2", .low = 1, .high = UMAP_MOST_COMPONENTS},
    {"neighbours", PARAM_INTEGER, "How many count; at most all the rows.", "15", .low = 2,
     .high = UMAP_MOST_NEIGHBOURS},
    {"min_dist", PARAM_NUMBER, "How tightly the map packs them.", "0.1", .low = 0, .high = 1},
    {"fits", PARAM_INTEGER, "How many maps are fitted, aligned and averaged.", "1", .low = 1, .high = UMAP_MOST_FITS},
    {"rows", PARAM_INTEGER, "The map is fitted on at most this many rows, drawn at random.", "10000", .low = 10,
     .high = 100000},
    {0},
};

static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    const json_t *given = stage->params;
    stage->state[ROWS] = cohort_draw_rows(training, json_get_count(given, "rows"), stage->random);
    UmapOptions options = {json_get_count(given, "neighbours"), json_get_count(given, "components"),
                           json_get_count(given, "fits"), json_get_number(given, "min_dist")};
    stage->state[MAP] = umap_fit(stage->state[ROWS], options, random_stream(stage->random, "map", 0));
    return true;
}

static bool prepare(Stage *stage, GError **error UNUSED)
{
    stage->out = layout_numbered("UMAP ", stage->state[MAP]->cols);
    return true;
}

static Matrix *regroup(const Stage *stage, const Member *member, Remarks remarks, GError **error UNUSED)
{
    Matrix *places = matrix_new(member->rows->rows, stage->out->width);
    umap_place(stage->state[ROWS], stage->state[MAP], json_get_count(stage->params, "neighbours"), member->rows,
               places->data, places->cols);
    g_autoptr(Matrix) mean = remarks.details ? mean_row((const Matrix *const *)&places, 1) : NULL;
    if (mean)
        json_object_set_new(remarks.details, "map", json_figures(mean->data, mean->cols));
    return places;
}

static json_t *describe(const Stage *stage)
{
    return json_pack("{so}", "axes", json_texts(stage->out->names));
}

static bool review(const Stage *stage UNUSED, const Review *review, GError **error UNUSED)
{
    if (review->classes)
        json_object_set_new(review->findings, "apparent_manova", manova_describe(review->output));
    return true;
}

const Method umap_step = {
    .name = "umap",
    .summary = "Map the rows onto a few dimensions by UMAP. A new sample is placed on the frozen map.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .obscures = true,
    .learns = LEARNS_FROM_VALUES,
    .arrays = {{.name = "rows", .shape = "ni", .holds_training_rows = true},
               {.name = "map", .shape = "nc", .holds_training_rows = true}},
    .fit = fit,
    .prepare = prepare,
    .regroup = regroup,
    .describe = describe,
    .review = review,
};
