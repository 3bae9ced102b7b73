/* An upload's records: its files as they were sent, its samples as they were read, and their subjects. */
#pragma once

#include "models/formats/upload.h"
#include "models/store/change.h"

/* Adds an entry for each subject, which is dropped if it exists. Returns {code: id}. */
json_t *upload_log_subjects(Change *change, const Batch *batch);

/* Adds the records to the latest entry, and returns the upload's id. `dataset` may be NULL; with it, the samples must
 * share the dataset's layout, and images keep their pixels beside the files. */
const char *upload_add_records(Change *change, const Upload *upload, const Batch *batch, const json_t *subjects,
                               const char *dataset);
