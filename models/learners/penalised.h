/* The linear learners that numerics/margin.h solves, for callers that refit one many times. */
#pragma once

#include "models/learners/learner.h"
#include "models/numerics/margin.h"

/* Sets the loss and the ridge of a learner's stage, or returns false where it is of another kind. */
bool penalised_by_ridge(const Stage *stage, MarginProblem *problem);
