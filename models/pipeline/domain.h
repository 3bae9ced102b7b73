/* Whether a sample is like those that a model was trained on. It is looked at twice: each replicate as it was measured,
 * after the steps that only clean it, since normalisation would hide another unit; and as the learner sees it. */
#pragma once

#include "models/pipeline/model.h"
#include "models/stats/survey.h"

#define FLAG_REPLICATES_DISAGREE "replicates-disagree"
#define FLAG_TRAINING_SUBJECT "training-subject"

/* For each subspace of a model, what its two distances are called. */
extern const char *const distance_names[N_SUBSPACES][N_DISTANCES];

/* A training row is known again by this many marks, its residual and then its component scores, each within the
 * tolerance. */
enum { FEWEST_MARKS = 3, MOST_MARKS = 6, POSITION_COMPONENTS = 3 };
#define MARK_TOLERANCE 2e-3

double domain_mark(const Placement *placement, size_t index);

/* The leading stages that only pick or clean, borrowed, from `first` on. Replicates are not averaged. */
GPtrArray *domain_cleaning(const Model *model, size_t first);
/* What they make. `used` gets the columns that the score depends on, or NULL for all. */
const Layout *domain_input_layout(const Model *model, const bool **used);

/* The standard deviation of an unscaled subspace's mean row, which is the size of the signal. */
double domain_signal(const Matrix *subspace);
/* How high a row lies as a whole, which among twenty components would count for too little: the logarithm of its size,
 * or of named features their mean standard score. */
double domain_level(const Matrix *subspace, const Layout *layout, const double *row);
/* Each replicate's distance from their mean in the standardised columns, scaled to be as large as one's own noise. */
Matrix *domain_deviations(const Matrix *subspace, const Matrix *rows);

/* For replicates on the model's needs. Adds flags and details. */
bool domain_check_input(const Model *model, const Member *member, Remarks remarks, GError **error);
/* For what goes into the learner. */
void domain_check_features(const Model *model, const Member *member, Remarks remarks);

/* Whether the arrays of a loaded model fit its stages. */
bool domain_suits(const Model *model);
