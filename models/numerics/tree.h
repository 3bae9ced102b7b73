/* Classification trees (Breiman et al. 1984), split by the Gini impurity at the midpoints between values. */
#pragma once

#include "models/base/matrix.h"
#include "models/base/random.h"

/* A node is a row of doubles: these, and then its share of each class. A leaf has no children, and children follow
 * their parent. */
enum { NODE_FEATURE, NODE_THRESHOLD, NODE_LEFT, NODE_SHARES };

typedef struct {
    const Matrix *columns; /* a feature in each row */
    const double *labels;
    const double *weights; /* of the rows; those with none take no part */
    size_t n_classes;
    size_t features_tried; /* at each node; if fewer than all, they are drawn at random */
    size_t deepest, smallest_leaf;
} TreeProblem;

/* Appends a tree's nodes to an array of doubles, its root first. O(features_tried * n * depth). */
void tree_grow(const TreeProblem *problem, Random random, GArray *nodes);

/* The shares in the leaf that a row reaches. */
const double *tree_classify(const Matrix *nodes, size_t root, const double *row);

/* Whether nodes that were loaded can be walked safely. */
bool tree_is_sound(const Matrix *nodes, size_t n_features, size_t n_classes);
