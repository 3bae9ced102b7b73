/* Threads that take jobs from the queue. Each job runs in a child process, with a cap on its memory and a lower
 * priority than scoring, so that it can crash or be cancelled without harm. */
#pragma once

#include "server/installation.h"

typedef struct Workers Workers;

/* `settings` holds WORKER_PARAMS. The store must be listening. */
Workers *workers_start(const Installation *installation, const json_t *settings);

/* Running jobs go back to the queue. */
void workers_stop(Workers *workers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workers, workers_stop)

/* The child's side: reads "ID LEASE" from standard input, runs that job, and writes its progress to standard output. */
bool workers_run_job(const json_t *settings, GError **error);
