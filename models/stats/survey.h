/* How far a cohort's members lie from the others, measured out of fold, and the limits that follow for new ones. */
#pragma once

#include "models/base/cohort.h"
#include "models/numerics/subspace.h"

enum { RESIDUAL_DISTANCE, HOTELLING_DISTANCE, N_DISTANCES };

/* Writes the largest distances among the rows. */
void distances_measure(const Matrix *subspace, const Matrix *rows, double *distances);

/* The subspace of the rows of the members that `keep` marks, or of all for NULL. It has a component for every three. */
Matrix *survey_subspace(const Cohort *cohort, const bool *keep, const bool *columns, bool scaled);

typedef struct {
    Matrix *subspace;  /* of those that are not outliers */
    Matrix *distances; /* a row for each member; NaN for an outlier */
    bool *outlying;    /* far beyond both the cohort and its own class */
} Survey;

/* Members are held out by group. `columns` may be NULL for all. */
Survey *survey_new(const Cohort *cohort, const bool *columns, bool scaled);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

/* Marks the outliers alone, for g_free. */
bool *survey_outliers(const Cohort *cohort, bool scaled);

/* Of one column of distances, leaving out NaN. */
typedef struct {
    size_t n;
    double median, ninetieth;
    double limit; /* a quarter above the highest, and no lower than the 99.9% prediction limit of a log-normal */
} Reach;

Reach reach_of(const Matrix *distances, size_t column);
