/* One-off studies of a cohort. Each is one file, and one line in the registry in analysis.c. */
#pragma once

#include "models/pipeline/strata.h"
#include "models/pipeline/validation.h"

// clang-format off
/* What every analysis takes beside its own parameters. */
#define ANALYSIS_PARAMS \
    {"dataset", PARAM_TEXT, "It is the id of the dataset to analyse.", .required = true}, \
    {"analysis", PARAM_TEXT, "It names the analysis; GET /v1/steps lists them.", .required = true}, \
    SEED_PARAM
// clang-format on

typedef struct Analysis Analysis;

typedef struct {
    const Analysis *analysis;
    const Batch *dataset;
    json_t *params;
    json_t *inputs; /* the records that its parameters `model`, `differential` and `gene_sets` name */
    Design *design; /* NULL where it looks at no samples */
    Progress progress;
    json_t *findings; /* nothing in them may name a subject */
    json_t *members;  /* an object for each member of the design's cohort */
    Strata strata;
    json_t *warnings;
} Inquiry;

struct Analysis {
    const char *name;
    const char *summary;
    const Param *params;
    /* Sets the design, and checks what can be checked without the dataset's values, which may not be loaded. */
    bool (*plan)(Inquiry *inquiry, GError **error);
    bool (*run)(Inquiry *inquiry, GError **error);
};

/* The request with the defaults of its analysis filled in. */
json_t *analysis_resolve(const json_t *request, GError **error);

/* Plans a resolved request. The dataset is borrowed. */
Inquiry *inquiry_new(const Batch *dataset, json_t *request, json_t *inputs, GError **error);
bool inquiry_run(Inquiry *inquiry, Progress progress, GError **error);
void inquiry_free(Inquiry *inquiry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inquiry, inquiry_free)

/* Appends each analysis's description to a list. */
void analyses_describe(json_t *list);
