/* What the engine works on: specimens, each with one or more rows of values on a common layout. */
#pragma once

#include "models/base/random.h"
#include "models/base/sample.h"

typedef struct {
    const GPtrArray *specimen; /* its samples as uploaded, for names and covariates */
    size_t subject;            /* numbered from 0 */
    size_t group;              /* the unit that splits keep whole: the subject, or something coarser */
    int label;                 /* its class; of two, 0 is the negative and 1 the positive */
    const Matrix *rows;
    double target; /* in a regression */
} Member;

typedef struct {
    Layout *layout;
    size_t n;
    size_t n_classes;
    Member *members;
    Matrix **owned; /* the members' rows, or NULL in a view of another cohort's */
    GData *memo;
} Cohort;

/* A regression has one class, and a target for each member. */
static inline bool cohort_regresses(const Cohort *cohort)
{
    return cohort->n_classes == 1;
}

/* A model of two classes gives one score, and one of more a score for each. */
static inline size_t scores_for(size_t n_classes)
{
    return n_classes > 2 ? n_classes : 1;
}

/* A cohort of n blank members, in two classes, that owns the rows given to it. */
Cohort *cohort_new(const Layout *layout, size_t n);
void cohort_give_rows(Cohort *cohort, size_t member, Matrix *rows);

/* A view of the members that `keep` marks, or of all for NULL. It must not outlive the cohort; its labels are its own.
 */
Cohort *cohort_select(const Cohort *cohort, const bool *keep);

/* A view of one class. */
Cohort *cohort_of_class(const Cohort *cohort, int label);
/* The same members on another layout, each with that many rows of zeros, or for 0 as many as it has. */
Cohort *cohort_like(const Cohort *cohort, const Layout *layout, size_t rows);
/* A copy with only those columns. */
Cohort *cohort_pick_columns(const Cohort *cohort, const size_t *columns, size_t n);
/* Drops the members that `keep` does not mark, and numbers the subjects anew. Each becomes its own group. */
void cohort_retain(Cohort *cohort, const bool *keep);
void cohort_free(Cohort *cohort);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cohort, cohort_free)

size_t cohort_count_rows(const Cohort *cohort);

/* All rows in one matrix, and the label of each, for g_free. */
Matrix *cohort_stack(const Cohort *cohort);
double *cohort_row_labels(const Cohort *cohort);
double *cohort_row_targets(const Cohort *cohort);

/* Some columns of all rows, one in each row of the result. */
Matrix *cohort_columns(const Cohort *cohort, Span columns);

/* Passes on a copy of each column, from any thread and in any order. */
typedef void ColumnWork(void *context, size_t column, double *values, size_t n);
void cohort_each_column(const Cohort *cohort, ColumnWork *work, void *context);

/* The mean row, over the values that are present; 0 where none is. */
Matrix *cohort_mean(const Cohort *cohort);

/* For each column, the share of the rows that lack it. */
Matrix *cohort_missing_shares(const Cohort *cohort);
/* All rows, or that many drawn at random, in their order. */
Matrix *cohort_draw_rows(const Cohort *cohort, size_t most, Random random);
/* Each member's mean row. */
Matrix *cohort_member_means(const Cohort *cohort);

/* Work that the candidates of a search share, such as a Gram matrix, lives as long as the cohort it came from.
 * Only one thread may fit on a given cohort, so threads take views of their own. */
void *cohort_recall(const Cohort *cohort, const char *key);
void *cohort_remember(const Cohort *cohort, const char *key, void *work, GDestroyNotify free_work);

static inline const char *member_name(const Member *member)
{
    return sample_name(member->specimen->pdata[0]);
}
