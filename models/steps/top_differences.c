#include "models/stats/separation.h"
#include "models/steps/selection.h"

enum { MOST_POSITIONS = 256 };

static const Param params[] = {{"top", PARAM_INTEGER, "How many are kept.", "40", .low = 1, .high = 10000}, {0}};

static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    size_t top = json_get_count(stage->params, "top");
    g_autofree size_t *columns = g_new(size_t, top);
    stage->state[SELECTION_KEPT] = matrix_new(1, stage->in->width);
    for (size_t k = selection_most_differing(training, top, columns); k-- > 0;)
        stage->state[SELECTION_KEPT]->data[columns[k]] = 1;
    return true;
}

/* A list for each band of a scalogram, thinned where the spectrum is long. */
static json_t *as_bands(const Layout *layout, const double *values)
{
    size_t stride = (layout->band + MOST_POSITIONS - 1) / MOST_POSITIONS;
    json_t *bands = json_array();
    for (size_t first = 0; first < layout->width; first += layout->band) {
        json_t *band = json_array();
        for (size_t j = 0; j < layout->band; j += stride)
            json_array_append_new(band, json_figure(values[first + j]));
        json_array_append_new(bands, band);
    }
    return bands;
}

static bool review(const Stage *stage, const Review *review, GError **error UNUSED)
{
    json_object_set_new(review->findings, "elements", json_texts(stage->out->names));
    if (stage->in->band == 0)
        return true;
    json_t *means = json_object();
    for (size_t c = 0; c < stage->n_classes && review->classes; c++) {
        g_autoptr(Cohort) members = cohort_of_class(review->input, (int)c);
        g_autoptr(Matrix) mean = cohort_mean(members);
        json_object_set_new(means, review->classes[c], as_bands(stage->in, mean->data));
    }
    g_autoptr(Matrix) difference = column_contrasts(review->input);
    json_object_update_new(
        review->findings,
        json_pack("{so so so}", "stride", json_count((stage->in->band + MOST_POSITIONS - 1) / MOST_POSITIONS),
                  "mean_scalograms", means, "difference_scalogram", as_bands(stage->in, difference->data)));
    return true;
}

const Method top_differences_step = {
    .name = "top-differences",
    .summary = "Keep the columns in which the classes' means differ most, or which go most with the target.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_LABELS,
    .task = TASK_EITHER,
    .selects = true,
    .arrays = {SELECTION_ARRAY},
    .fit = fit,
    .prepare = selection_prepare,
    .apply = selection_apply,
    .trace = trace_by_name,
    .describe = selection_describe,
    .review = review,
};
