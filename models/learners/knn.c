/* The nearest training rows vote, by Euclidean distance. The score is the log-odds of their shares. */
#include "models/learners/learner.h"
#include "models/numerics/neighbours.h"

#include <math.h>

enum { ROWS, BALLOTS };

static const Param params[] = {
    {"neighbours", PARAM_INTEGER, "How many vote.", "5", .low = 1, .high = 1000},
    {"votes", PARAM_TEXT, "Equal, or by the inverse of their distance.", "\"equal\"", .choices = "equal distance"},
    CLASS_WEIGHTS_PARAM,
    {0},
};

/* A row's ballot has its weight under its class. */
static bool fit(Stage *stage, const Cohort *training, GError **error)
{
    g_autofree double *weights = learner_row_weights(stage, training, error);
    g_autofree double *labels = cohort_row_labels(training);
    stage->state[ROWS] = cohort_stack(training);
    stage->state[BALLOTS] = matrix_new(stage->state[ROWS]->rows, stage->n_classes);
    for (size_t i = 0; weights && i < stage->state[ROWS]->rows; i++)
        matrix_row(stage->state[BALLOTS], i)[(size_t)labels[i]] = weights[i];
    return weights != NULL;
}

static void apply(const Stage *stage, Row *row)
{
    const Matrix *rows = stage->state[ROWS];
    g_autofree double *distances = g_new(double, rows->rows);
    squared_distances(rows, row->in, distances);
    size_t voters = json_get_count(stage->params, "neighbours");
    g_autofree size_t *nearest = g_new(size_t, voters);
    voters = lowest_of(distances, rows->rows, voters, nearest);
    bool by_distance = g_str_equal(json_get_text(stage->params, "votes"), "distance");
    g_autofree double *shares = g_new0(double, stage->n_classes);
    double total = 0;
    for (size_t k = 0; k < voters; k++)
        for (size_t c = 0; c < stage->n_classes; c++) {
            double vote = matrix_row(stage->state[BALLOTS], nearest[k])[c] /
                          (by_distance ? fmax(sqrt(distances[nearest[k]]), 1e-150) : 1);
            shares[c] += vote;
            total += vote;
        }
    row_add_detail(row, DETAIL_VOTES, shares, stage->n_classes);
    for (size_t c = 0; c < stage->n_classes; c++)
        shares[c] /= total;
    learner_emit_votes(stage, shares, row->out);
}

const Method knn_learner = {
    .name = "knn",
    .summary = "The vote of the k nearest neighbours. Scale the features first.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_LABELS,
    .arrays = {{.name = "rows", .shape = "ni", .holds_training_rows = true}, {.name = "ballots", .shape = "nk"}},
    .fit = fit,
    .prepare = learner_prepare,
    .apply = apply,
};
