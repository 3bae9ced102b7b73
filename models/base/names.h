/* Finding features by the names that people give them. */
#pragma once

#include "models/base/layout.h"

/* What is left of a name without its letter case, the decimals of its modifications' masses, and the carbamidomethyl
 * mark that cysteines carry, as in C[+57]. For g_free. */
char *feature_key(const char *name);

/* For each name, its column plus one, or 0 where the layout lacks it. For g_free. An exact match comes first, and
 * failing that, one by key. */
size_t *layout_find(const Layout *layout, const char *const *names, size_t n);
size_t layout_find_one(const Layout *layout, const char *name);

/* One column for each name in a list, for g_free. Fails where one is absent or repeated. `field` is for the message. */
size_t *layout_require(const Layout *layout, const json_t *names, const char *field, GError **error);

/* A text as one known name, or else as two on either side of a slash. NULL where it is neither. */
typedef bool NameKnown(const void *context, const char *name);
GStrv ratio_parse(const char *text, NameKnown *known, const void *context);
