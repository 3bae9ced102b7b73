#include "models/numerics/tree.h"

#include "models/base/order.h"

#include <math.h>

typedef struct {
    size_t node, first, n, depth; /* its rows are that part of the tree's list */
} Branch;

typedef struct {
    size_t feature;
    double threshold;
    double purity; /* the sum over both sides of sum(weight of a class ^ 2) / weight */
} Cut;

typedef struct {
    const TreeProblem *problem;
    size_t *rows, *features;
    double *values, *totals, *left; /* scratch: for each row, and twice for each class */
    Random random;
} Grower;

/* False where the feature is constant in the branch. */
static bool try_feature(const Grower *grower, Branch branch, size_t feature, Cut *best)
{
    const TreeProblem *problem = grower->problem;
    const size_t *rows = grower->rows + branch.first;
    for (size_t i = 0; i < branch.n; i++)
        grower->values[i] = matrix_row(problem->columns, feature)[rows[i]];
    g_autofree size_t *order = order_ascending(grower->values, branch.n);
    double weights[2] = {0};
    double squares[2] = {0};
    for (size_t c = 0; c < problem->n_classes; c++) {
        grower->left[c] = 0;
        weights[1] += grower->totals[c];
        squares[1] += grower->totals[c] * grower->totals[c];
    }
    for (size_t i = 1; i + problem->smallest_leaf <= branch.n; i++) {
        size_t label = (size_t)problem->labels[rows[order[i - 1]]];
        double weight = problem->weights[rows[order[i - 1]]];
        squares[0] += weight * (2 * grower->left[label] + weight);
        squares[1] += weight * (weight - 2 * (grower->totals[label] - grower->left[label]));
        grower->left[label] += weight;
        weights[0] += weight;
        weights[1] -= weight;
        double below = grower->values[order[i - 1]];
        double above = grower->values[order[i]];
        double purity = squares[0] / weights[0] + squares[1] / weights[1];
        if (i >= problem->smallest_leaf && below < above && purity > best->purity * (1 + 1e-12))
            *best = (Cut){feature, below / 2 + above / 2 < above ? below / 2 + above / 2 : below, purity};
    }
    return grower->values[order[0]] < grower->values[order[branch.n - 1]];
}

static Cut find_cut(Grower *grower, Branch branch)
{
    size_t p = grower->problem->columns->rows;
    Cut best = {0};
    for (size_t drawn = 0, tried = 0; drawn < p && tried < grower->problem->features_tried; drawn++) {
        size_t pick = grower->problem->features_tried < p ? drawn + random_below(&grower->random, p - drawn) : drawn;
        size_t feature = grower->features[pick];
        grower->features[pick] = grower->features[drawn];
        grower->features[drawn] = feature;
        tried += try_feature(grower, branch, feature, &best);
    }
    return best;
}

/* Writes the branch's shares into its node, and returns the largest. */
static double weigh_classes(const Grower *grower, Branch branch, double *shares)
{
    const TreeProblem *problem = grower->problem;
    double total = 0;
    memset(grower->totals, 0, problem->n_classes * sizeof(double));
    for (const size_t *row = grower->rows + branch.first; row < grower->rows + branch.first + branch.n; row++) {
        grower->totals[(size_t)problem->labels[*row]] += problem->weights[*row];
        total += problem->weights[*row];
    }
    for (size_t c = 0; c < problem->n_classes; c++)
        shares[c] = grower->totals[c] / total;
    return shares[index_of_highest(shares, problem->n_classes)];
}

/* Moves the rows that go left to the front, and returns their number. */
static size_t partition(const Grower *grower, Branch branch, Cut cut)
{
    size_t *rows = grower->rows + branch.first;
    size_t left = 0;
    for (size_t i = 0; i < branch.n; i++)
        if (matrix_row(grower->problem->columns, cut.feature)[rows[i]] <= cut.threshold) {
            size_t moved = rows[i];
            rows[i] = rows[left];
            rows[left++] = moved;
        }
    return left;
}

void tree_grow(const TreeProblem *problem, Random random, GArray *nodes)
{
    size_t width = NODE_SHARES + problem->n_classes;
    g_autofree size_t *rows = g_new(size_t, problem->columns->cols);
    g_autofree size_t *features = g_new(size_t, problem->columns->rows);
    g_autofree double *scratch = g_new(double, problem->columns->cols + 2 * problem->n_classes);
    Grower grower = {problem, rows, features, scratch + 2 * problem->n_classes, scratch, scratch + problem->n_classes,
                     random};
    Branch root = {nodes->len / width, 0, 0, 0};
    for (size_t i = 0; i < problem->columns->cols; i++)
        if (problem->weights[i] > 0)
            rows[root.n++] = i;
    for (size_t j = 0; j < problem->columns->rows; j++)
        features[j] = j;
    g_autoptr(GArray) branches = g_array_append_val(g_array_new(FALSE, FALSE, sizeof(Branch)), root);
    for (size_t next = 0; next < branches->len; next++) {
        Branch branch = g_array_index(branches, Branch, next);
        double *node =
            &g_array_index(g_array_set_size(nodes, (guint)((branch.node + 1) * width)), double, branch.node *width);
        bool mixed = weigh_classes(&grower, branch, node + NODE_SHARES) < 1 - 1e-12;
        Cut cut = mixed && branch.depth < problem->deepest ? find_cut(&grower, branch) : (Cut){0};
        size_t child = cut.purity > 0 ? root.node + branches->len : 0;
        node[NODE_FEATURE] = (double)cut.feature;
        node[NODE_THRESHOLD] = cut.threshold;
        node[NODE_LEFT] = (double)child;
        size_t left = child ? partition(&grower, branch, cut) : 0;
        Branch children[] = {{child, branch.first, left, branch.depth + 1},
                             {child + 1, branch.first + left, branch.n - left, branch.depth + 1}};
        g_array_append_vals(branches, children, child ? 2 : 0);
    }
}

const double *tree_classify(const Matrix *nodes, size_t root, const double *row)
{
    const double *node = matrix_row(nodes, root);
    while (node[NODE_LEFT] > 0)
        node = matrix_row(nodes, (size_t)node[NODE_LEFT] + (row[(size_t)node[NODE_FEATURE]] > node[NODE_THRESHOLD]));
    return node + NODE_SHARES;
}

bool tree_is_sound(const Matrix *nodes, size_t n_features, size_t n_classes)
{
    bool sound = nodes->cols == NODE_SHARES + n_classes;
    for (size_t i = 0; sound && i < nodes->rows; i++) {
        const double *node = matrix_row(nodes, i);
        sound =
            node[NODE_FEATURE] >= 0 && node[NODE_FEATURE] < (double)n_features &&
            (node[NODE_LEFT] == 0 || (node[NODE_LEFT] >= (double)i + 1 && node[NODE_LEFT] + 1 < (double)nodes->rows));
    }
    return sound;
}
