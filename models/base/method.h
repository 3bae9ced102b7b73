/* The contract between the engine and every step and learner. docs/adding-a-step.md walks through it. */
#pragma once

#include "models/base/cohort.h"
#include "models/base/random.h"

typedef enum { LEARNS_NOTHING, LEARNS_FROM_VALUES, LEARNS_FROM_LABELS } Learns;

/* What a method that learns from labels can learn from. */
typedef enum { TASK_CLASSES, TASK_TARGET, TASK_EITHER } Task;

enum { MOST_ARRAYS = 8 };

/* One array of a fitted state. Each of the two characters of its shape is a digit for that size, 'i' for the width of
 * the input, 'k' for the number of classes, 'o' for a learner's scores, or any other letter for a size that must be the
 * same wherever that letter stands. */
typedef struct {
    const char *name;
    const char *shape;
    bool holds_training_rows;
} ArraySpec;

typedef struct Method Method;

/* A method with its parameters, fitted on a layout. Read-only once it is prepared. */
typedef struct {
    const Method *method;
    json_t *params;
    Layout *in, *out;
    size_t n_classes;
    bool idle;                  /* set by prepare where it has nothing to do on this layout; rows then pass it by */
    Random random;              /* for fit */
    Matrix *state[MOST_ARRAYS]; /* in the order of method->arrays: all that is saved */
    bool *needed;               /* in a model: the output columns that its score depends on; NULL for all */
    void *tables;               /* what prepare derives for apply */
    GDestroyNotify free_tables;
} Stage;

/* The flags by which a step makes a result indeterminate. */
#define FLAG_TOO_MUCH_MISSING "too-much-missing"
#define FLAG_TOO_FEW_KERNELS "too-few-kernels"
#define FLAG_UNLIKE_TRAINING "unlike-training"
#define FLAG_CLIPPED "clipped"
/* The share of the needed values that a sample may lack. */
#define MOST_MISSING 0.2
/* A detail with a number for each class, which the engine then names. */
#define DETAIL_VOTES "votes"

/* What a result says beyond its score. Its members are NULL where nobody will read them. */
typedef struct {
    json_t *flags;
    json_t *details;
    GData **notes; /* from one step to a later one */
} Remarks;

/* One row on its way through a stage. */
typedef struct {
    const double *in;
    double *out;                  /* starts as zeros */
    const Sample *const *samples; /* that it came from, for their side files and raw values, never for their labels */
    size_t n_samples;
    double share; /* of its specimen */
    Remarks remarks;
    GError *refusal;
} Row;

/* A fitted stage beside the cohort that it was fitted on. */
typedef struct {
    const Cohort *input, *output;
    json_t *findings; /* what describe gave; nothing in them may name a subject */
    json_t *members;  /* an object for each member, which has the details of its rows */
    json_t *warnings;
    char *const *classes; /* their names, or NULL where the cohort has no labels */
} Review;

struct Method {
    const char *name;
    const char *summary;
    const Param *params;
    LayoutKind accepts;
    Learns learns;
    Task task;
    bool resamples;    /* it only picks or interpolates points, so a sample need cover no more than its output */
    bool cleans;       /* it removes artefacts but not the size of the signal, so the domain is checked after it */
    bool obscures;     /* its output means nothing to a reader, so scores are explained by its input */
    bool keeps_layout; /* it learns, but its output layout is its input's, so the steps after it can be checked early */
    bool selects;      /* it chooses among the columns, so the findings say how often each was chosen */
    bool takes_missing;   /* NaN may come in and go out; otherwise the engine refuses it */
    bool details_members; /* the final fit gives its details to each training member too */
    bool needs[N_SIDES];
    const char *may_follow; /* where order matters: the names of the only steps that may come before it */
    ArraySpec arrays[MOST_ARRAYS];

    /* Optional: whether the parameters suit the layout and that many training rows. */
    bool (*check)(const Stage *stage, size_t rows, GError **error);
    /* Optional, for a step that is too dear to fit for each setting of a ranked search: a cheap stand-in for the
     * Davies-Bouldin index of what it would make. */
    bool (*rehearse)(const Stage *stage, const Cohort *training, double *cost, GError **error);
    /* Training cohort -> state. Only for a method that learns. */
    bool (*fit)(Stage *stage, const Cohort *training, GError **error);
    /* Optional, after fitting or loading: checks the parameters against the layout, and sets the tables and, where
     * it differs from the input's, the output layout. */
    bool (*prepare)(Stage *stage, GError **error);
    /* One row -> one row. A learner writes its scores; see learners/learner.h. */
    void (*apply)(const Stage *stage, Row *row);
    /* Instead of apply, for a step that changes the number of rows or works on them in blocks: one specimen -> its new
     * rows. It must not look at the label or the target. */
    Matrix *(*regroup)(const Stage *stage, const Member *member, Remarks remarks, GError **error);
    /* Optional: marks the input columns that the marked outputs are made from. Without it, they need them all. */
    void (*trace)(const Stage *stage, const bool *out, bool *in);
    /* Optional: state -> findings. */
    json_t *(*describe)(const Stage *stage);
    /* Optional: what an explanation says of one output column, beside its name. */
    json_t *(*describe_column)(const Stage *stage, size_t column);
    /* Optional, for the final fit alone: findings that need the training cohort. */
    bool (*review)(const Stage *stage, const Review *review, GError **error);
};

/* Says why a row cannot be processed. The engine adds the names of the sample and the step. */
#define row_refuse(row, ...) error_set(&(row)->refusal, ERROR_INVALID, __VA_ARGS__)

/* Add numbers to a result's details, averaged over its specimen's rows. */
void row_add_detail(const Row *row, const char *name, const double *values, size_t n);
void row_add_figure(const Row *row, const char *name, double value);

/* For a step that can make values missing: flags those that it did and that are needed. `why` follows their number. */
void row_flag_gaps(const Stage *stage, const Row *row, const bool *made, const char *code, const char *why);
void review_name_outlier(const Review *review, size_t member, const char *reason);

/* A stage without state. It holds references to the parameters and the layout. */
Stage *stage_new(const Method *method, json_t *params, const Layout *in, size_t n_classes, GError **error);

/* The same for a method that a stage's parameter names, as in {"learner": "lda"}, on that stage's input. */
Stage *stage_within(const Stage *outer, const Method *const *methods, const char *kind, const json_t *entry,
                    GError **error);
bool stage_check(const Stage *stage, size_t rows, GError **error);

/* Checks the shapes of the state, and makes the stage ready to apply. */
bool stage_prepare(Stage *stage, GError **error);

/* New, fitted and prepared. A method that learns nothing sees the cohort's layout alone. */
Stage *stage_fit(const Method *method, json_t *params, const Cohort *training, Random random, GError **error);

void stage_free(Stage *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stage, stage_free)

/* Whether it only averages replicates. */
static inline bool stage_averages(const Stage *stage)
{
    return stage->method->regroup && stage->in == stage->out;
}

/* The trace of a step whose outputs come from the inputs of the same name. */
void trace_by_name(const Stage *stage, const bool *out, bool *in);
/* For prepare: hands the stage its tables. */
void stage_keep(Stage *stage, void *tables, GDestroyNotify free_tables);

/* One specimen's rows -> new rows. Nothing but the stage and those rows decides the outcome. */
Matrix *stage_apply(const Stage *stage, const Member *member, Remarks remarks, GError **error);

/* The same for every member. `details`, if given, has an object for each. */
Cohort *stage_apply_all(const Stage *stage, const Cohort *cohort, json_t *details, GError **error);

/* Takes a member through any number of stages. */
Matrix *stages_apply(const Stage *const *stages, size_t n, const Member *member, Remarks remarks, GError **error);

/* Takes a member through stages that end with a learner, and averages its rows' scores. */
bool stages_score(const Stage *const *stages, size_t n, const Member *member, Remarks remarks, double *scores,
                  GError **error);

/* The method of that name in a list that ends with NULL. `kind` is for the message. */
const Method *method_find(const Method *const *methods, const char *kind, const char *name, GError **error);

/* The method that an entry such as {"step": "pca", "components": 3} names. `given` gets the rest of the entry. */
const Method *method_of_entry(const Method *const *methods, const char *kind, const json_t *entry, json_t **given,
                              GError **error);
/* Appends each method's description to a list. */
void methods_describe(const Method *const *methods, const char *kind, json_t *list);

/* For the registries, which name each method once. */
#define METHOD_DECLARATION(method) extern const Method method;
#define METHOD_ADDRESS(method) &(method),
