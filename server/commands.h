/* The subcommands. */
#pragma once

#include "models/base/params.h"

typedef struct {
    const char *words;
    const char *summary; /* NULL hides it */
    const Param *params;
    bool (*run)(const json_t *settings, GError **error);
} Command;

/* Ends with an entry that has no words. */
extern const Command commands[];
