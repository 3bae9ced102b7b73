#include "models/learners/registry.h"

// clang-format off
#define LEARNERS(X) \
    X(backward_wald_learner) \
    X(decision_tree_learner) \
    X(declared_learner) \
    X(event_model_learner) \
    X(knn_learner) \
    X(lda_learner) \
    X(linear_svm_learner) \
    X(logistic_learner) \
    X(mlp_learner) \
    X(naive_bayes_learner) \
    X(pls_learner) \
    X(pls_da_learner) \
    X(qda_learner) \
    X(random_forest_learner) \
    X(svm_learner) \
    X(svr_learner)
// clang-format on

LEARNERS(METHOD_DECLARATION)
const Method *const all_learners[] = {LEARNERS(METHOD_ADDRESS) NULL};
