/* The private PostgreSQL in DIR/postgres. It listens on a Unix socket inside that folder, whose mode is 0700. */
#pragma once

#include "models/base/error.h"

typedef struct Postgres Postgres;

/* Starts it, making it first if need be. Where another process runs it already, `may_share` uses that one; otherwise
 * that is an error. Call from the main thread: the server stops when the thread that started it ends. */
Postgres *postgres_open(const char *data_dir, bool may_share, GError **error);

/* Stops it, if this process started it. */
void postgres_close(Postgres *postgres);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Postgres, postgres_close)

/* Good for this process and its children. */
const char *postgres_url(const Postgres *postgres);

/* Starts it again if it has died. */
void postgres_revive(Postgres *postgres);
