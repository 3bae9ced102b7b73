/* A decision tree, and a random forest of them (Breiman 2001). The score is the log-odds of the leaves' mean shares. */
#include "models/learners/learner.h"
#include "models/numerics/linalg.h"
#include "models/numerics/tree.h"

#include <math.h>

enum { NODES, ROOTS };

// clang-format off
#define TREE_PARAMS \
    {"depth", PARAM_INTEGER, "The most splits on the way to a leaf.", "1000", .low = 1, .high = 1000}, \
    {"leaf", PARAM_INTEGER, "The fewest rows in a leaf.", "1", .low = 1, .high = 100000}, \
    CLASS_WEIGHTS_PARAM
// clang-format on

static const Param tree_params[] = {TREE_PARAMS, {0}};
static const Param forest_params[] = {
    {"trees", PARAM_INTEGER, "Each is grown on a bootstrap sample.", "100", .low = 1, .high = 5000},
    {"features", PARAM_INTEGER, "Tried at each split. By default, the square root of their number.", .low = 1,
     .high = 1e6},
    TREE_PARAMS,
    {0},
};

static bool fit(Stage *stage, const Cohort *training, GError **error)
{
    g_autofree double *weights = learner_row_weights(stage, training, error);
    if (!weights)
        return false;
    size_t trees = json_get_count(stage->params, "trees");
    size_t tried = json_get_count(stage->params, "features");
    g_autoptr(Matrix) columns = cohort_columns(training, (Span){0, stage->in->width});
    g_autofree double *labels = cohort_row_labels(training);
    g_autofree double *drawn = g_new(double, columns->cols);
    TreeProblem problem = {columns,
                           labels,
                           trees ? drawn : weights,
                           stage->n_classes,
                           tried   ? tried
                           : trees ? (size_t)sqrt((double)columns->rows)
                                   : columns->rows,
                           json_get_count(stage->params, "depth"),
                           json_get_count(stage->params, "leaf")};
    size_t width = NODE_SHARES + stage->n_classes;
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(double));
    Matrix *roots = stage->state[ROOTS] = matrix_new(1, MAX(trees, 1));
    for (size_t t = 0; t < roots->cols; t++) {
        Random random = random_stream(stage->random, "tree", t);
        memset(drawn, 0, columns->cols * sizeof *drawn);
        for (size_t i = 0; i < columns->cols; i++) {
            size_t row = random_below(&random, columns->cols);
            drawn[row] += weights[row];
        }
        roots->data[t] = (double)nodes->len / (double)width;
        tree_grow(&problem, random, nodes);
    }
    stage->state[NODES] = matrix_from(nodes->data, nodes->len / width, width);
    return true;
}

static bool prepare(Stage *stage, GError **error)
{
    bool sound = tree_is_sound(stage->state[NODES], stage->in->width, stage->n_classes);
    for (size_t t = 0; t < stage->state[ROOTS]->cols; t++)
        sound &= stage->state[ROOTS]->data[t] >= 0 && stage->state[ROOTS]->data[t] < (double)stage->state[NODES]->rows;
    return sound ? learner_prepare(stage, error) : fail(error, ERROR_INVALID, "its trees are broken");
}

static void apply(const Stage *stage, Row *row)
{
    const Matrix *roots = stage->state[ROOTS];
    g_autofree double *shares = g_new0(double, stage->n_classes);
    for (size_t t = 0; t < roots->cols; t++)
        add_scaled(shares, 1 / (double)roots->cols, tree_classify(stage->state[NODES], (size_t)roots->data[t], row->in),
                   stage->n_classes);
    learner_emit_votes(stage, shares, row->out);
}

static json_t *describe(const Stage *stage)
{
    const Matrix *nodes = stage->state[NODES];
    g_autofree double *splits = g_new0(double, stage->in->width);
    for (size_t i = 0; i < nodes->rows; i++)
        splits[(size_t)matrix_row(nodes, i)[NODE_FEATURE]] += matrix_row(nodes, i)[NODE_LEFT] > 0;
    json_t *findings = layout_to_json(stage->in);
    json_object_set_new(findings, "splits", json_figures(splits, stage->in->width));
    return findings;
}

#define TREE_MEMBERS                                                                                                   \
    .accepts = LAYOUT_ANY, .learns = LEARNS_FROM_LABELS,                                                               \
    .arrays = {{.name = "nodes", .shape = "nw"}, {.name = "roots", .shape = "1t"}}, .fit = fit, .prepare = prepare,    \
    .apply = apply, .describe = describe

const Method decision_tree_learner = {
    .name = "decision-tree",
    .summary = "One classification tree, split by the Gini impurity.",
    .params = tree_params,
    TREE_MEMBERS,
};

const Method random_forest_learner = {
    .name = "random-forest",
    .summary = "The mean of many trees, each on a bootstrap sample and with random features.",
    .params = forest_params,
    TREE_MEMBERS,
};
