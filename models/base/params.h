/* Parameters as data. One table checks a step's settings, a request's fields or a query, fills in the
 * defaults and documents itself. A table ends with an entry that has no name. */
#pragma once

#include "models/base/json.h"

typedef enum {
    PARAM_FLAG,
    PARAM_INTEGER, /* from low to high */
    PARAM_NUMBER,  /* from low to high */
    PARAM_TEXT,    /* one of the choices, if there are any; `high` may raise the limit on its length */
    PARAM_TEXTS,   /* a list of texts; a lone text becomes a list of one */
    PARAM_NUMBERS,
    PARAM_RANGE,  /* [low, high], in either order */
    PARAM_RANGES, /* a list of ranges */
    PARAM_OBJECT,
    PARAM_LIST,
    PARAM_ANY, /* its user checks it */
} ParamType;

typedef struct {
    const char *name;
    ParamType type;
    const char *help;
    const char *fallback; /* the default, as JSON; without one the parameter may stay absent */
    bool required;
    double low, high;
    const char *choices; /* separated by spaces */
    const char *grid;    /* likewise: the candidates that {"search": "all"} stands for */
} Param;

/* A new object with the given values checked and the defaults filled in. `given` may be NULL, and a null
 * counts as absent. Unknown names are refused. */
json_t *params_resolve(const Param *params, const json_t *given, GError **error);

/* The same, where any value may instead be {"search": [candidates]}. */
json_t *params_resolve_searchable(const Param *params, const json_t *given, GError **error);

/* The same, for values that all came as text, as a query's or a form's do. */
json_t *params_resolve_text(const Param *params, const json_t *given, GError **error);

/* The candidates of a value that is a search, or NULL. */
json_t *param_candidates(const json_t *value);

/* Both ends of a checked range. */
typedef struct {
    double low, high;
} Range;
Range param_range(const json_t *range);

json_t *params_describe(const Param *params);
