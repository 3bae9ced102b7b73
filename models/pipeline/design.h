/* Who is compared with whom: from a dataset and a request to a labelled cohort. */
#pragma once

#include "models/base/batch.h"
#include "models/base/cohort.h"

// clang-format off
#define SEED_PARAM \
    {"seed", PARAM_INTEGER, "Decides the splits and every other random choice.", "1", .low = 0, .high = 9007199254740991}

#define EXCLUDE_PARAM {"exclude", PARAM_TEXTS, .help = "Samples or subjects to leave out, such as outliers."}

#define CLASS_PARAMS \
    {"positive", PARAM_TEXTS, .help = "The label, or the labels, of the class to detect."}, \
    {"negative", PARAM_TEXTS, .help = "The other class. By default the only other label."}, \
    EXCLUDE_PARAM

#define OUTCOME_PARAMS \
    {"visits", PARAM_TEXT, "Use each subject's first labelled visit, or all of them.", "\"first\"", \
     .choices = "first all"}, \
    {"classes", PARAM_LIST, .help = "Instead of `positive`, for three or more: each a label or a list of labels."}, \
    {"target", PARAM_TEXT, .help = "Instead of classes: the numeric covariate to predict."}
// clang-format on

typedef struct {
    GPtrArray *specimens; /* all of the dataset's */
    Cohort *cohort;       /* those that take part; without rows where the dataset's values were not loaded */
    char **classes;       /* their names; of two, the negative and then the positive */
    json_t *summary;      /* who took part and who was left out */
    json_t *excluded;     /* as the request listed them, or NULL */
    json_t *warnings;
} Design;

/* `request` holds CLASS_PARAMS, and may hold OUTCOME_PARAMS. `group_by` may be NULL. The design
 * borrows the dataset. */
Design *design_new(const Batch *dataset, const json_t *request, const char *group_by, GError **error);

/* Every specimen but the controls and those in EXCLUDE_PARAM, all in class 0. */
Design *design_of_specimens(const Batch *dataset, const json_t *request, GError **error);
/* The same, but it fails where one lacks most of its values. */
Design *design_of_everyone(const Batch *dataset, const json_t *request, GError **error);

void design_free(Design *design);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Design, design_free)

/* By date where both have one, else by number where the visits differ in that alone, as V2 and V10 do. Otherwise
 * false, so that the order of the upload stands. */
bool specimen_precedes(const GPtrArray *specimen, const GPtrArray *other);

/* Whether two classes, each a label or "this or that", have a label in common. */
bool classes_overlap(const char *first, const char *second);
