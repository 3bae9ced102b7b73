/* Long work: checked when it is asked for, queued, and run by a worker. */
#pragma once

#include "models/pipeline/validation.h"
#include "models/service/service.h"
#include "models/store/jobs.h"

/* Each checks a request against its dataset, and queues it. */
json_t *work_submit_training(Store *store, Actor actor, const json_t *request, GError **error);
json_t *work_submit_analysis(Store *store, Actor actor, const json_t *request, GError **error);
json_t *work_submit_evaluation(Store *store, Actor actor, const json_t *request, GError **error);

/* Runs a job that is held, and stores its product or why it failed. False only where neither could be stored. */
bool work_run(Store *store, const Job *job, Progress progress, GError **error);

/* The job once it has ended, the time is up or the service stops. */
json_t *work_await(Service *service, const char *study, const char *id, gint64 seconds, GError **error);
