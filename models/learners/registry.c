#include "models/learners/registry.h"

// clang-format off
#define LEARNERS(X) \
    X(backward_wald_learner) \
    X(lda_learner) \
    X(pls_da_learner) \
    X(qda_learner) \
    X(svm_learner)
// clang-format on

LEARNERS(METHOD_DECLARATION)
const Method *const all_learners[] = {LEARNERS(METHOD_ADDRESS) NULL};
