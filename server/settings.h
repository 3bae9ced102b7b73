/* Flags from a table of Params. Each is also an environment variable: --data-dir is ASSAYD_DATA_DIR. */
#pragma once

#include "models/base/params.h"

#define PATH_BYTES 4096

// clang-format off
#define DATABASE_PARAMS \
    {"data-dir", PARAM_TEXT, "Holds the keys, the secrets and the embedded database (default: ~/.local/share/assayd)", \
     .high = PATH_BYTES}, \
    {"database-url", PARAM_TEXT, "An external PostgreSQL, instead of the embedded one", .high = PATH_BYTES}, \
    {"secrets-file", PARAM_TEXT, "The secrets that key the audit log (default: `secrets` in the data directory)", \
     .high = PATH_BYTES}

#define WORKER_PARAMS \
    {"workers", PARAM_INTEGER, "Jobs that run at once", "2", .low = 0, .high = 16}, \
    {"job-memory", PARAM_INTEGER, "MiB that a job may use (default: half the machine's; 0 for no cap)", .low = 0, \
     .high = 1e9}
// clang-format on

/* Parses a command's arguments. --help prints and exits. */
json_t *settings_parse(const char *command, const char *summary, const Param *params, char **arguments, GError **error);
