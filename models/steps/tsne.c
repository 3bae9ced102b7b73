/* A t-SNE map of the training rows, on which any other row is then placed. */
#include "models/numerics/tsne.h"
#include "models/base/method.h"

enum { ROWS, MAP };

static const Param params[] = {
    {"perplexity", PARAM_NUMBER, "About how many neighbours count; at most a third of the rows.", "30.0", .low = 1,
     .high = 1000},
    {"iterations", PARAM_INTEGER, "The first quarter of them exaggerate the attraction.", "1000", .low = 10,
     .high = 10000},
    {"rows", PARAM_INTEGER, "The map is fitted on at most this many rows, drawn at random.", "2000", .low = 10,
     .high = 10000},
    {0},
};

static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    stage->state[ROWS] = cohort_draw_rows(training, json_get_count(stage->params, "rows"), stage->random);
    stage->state[MAP] = tsne_fit(stage->state[ROWS], json_get_number(stage->params, "perplexity"),
                                 json_get_count(stage->params, "iterations"), random_stream(stage->random, "map", 0));
    return true;
}

static bool prepare(Stage *stage, GError **error UNUSED)
{
    stage->out = layout_numbered("t-SNE ", 2);
    return true;
}

static void apply(const Stage *stage, Row *row)
{
    tsne_place(stage->state[ROWS], stage->state[MAP], row->in, row->out);
    row_add_detail(row, "map", row->out, 2);
}

const Method tsne_step = {
    .name = "tsne",
    .summary = "Map the rows onto two dimensions by t-SNE. A new sample is placed on the frozen map.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .obscures = true,
    .learns = LEARNS_FROM_VALUES,
    .details_members = true,
    .arrays = {{.name = "rows", .shape = "ni", .holds_training_rows = true},
               {.name = "map", .shape = "2n", .holds_training_rows = true}},
    .fit = fit,
    .prepare = prepare,
    .apply = apply,
};
