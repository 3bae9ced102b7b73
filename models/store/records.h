/* The audited tables as data. One description serves to write a row and to verify it. */
#pragma once

#include "models/store/secrets.h"

typedef enum {
    RECORD_STUDY,
    RECORD_KEY,
    RECORD_KEY_REVOCATION,
    RECORD_SUBJECT,
    RECORD_SUBJECT_VERSION,
    RECORD_DATASET,
    RECORD_UPLOAD,
    RECORD_UPLOAD_CHUNK,
    RECORD_SAMPLE,
    RECORD_MODEL,
    RECORD_MODEL_STATE,
    RECORD_GENE_SETS,
    RECORD_ANALYSIS,
    RECORD_SAMPLE_FINDING,
    RECORD_RESULT,
    RECORD_SAMPLE_PIXELS,
    RECORD_DATASET_VERSION,
    RECORD_EVALUATION,
    RECORD_CONTROL,
    N_RECORD_KINDS,
} RecordKind;

typedef struct {
    const char *table;
    const char *columns; /* all but `study` and `entry`; the digest covers them in this order */
    bool through_upload; /* it has no `entry`, but belongs to its upload's */
    bool large;
} RecordTable;

extern const RecordTable record_tables[N_RECORD_KINDS];

/* Its parameters are the study, the columns and then, if the table has one, the entry. */
const char *record_insert_sql(RecordKind kind);

/* Adds a row's keyed digest to the sum for its entry. A sum does not depend on the order of its rows, so they can be
 * verified as they lie in their tables; without the key, nobody can find other rows with the same sum. */
void record_add_digest(const Secrets *secrets, RecordKind kind, const Field *fields, size_t n, Digest *sum);

/* What seals a chain's head. */
Digest head_seal(const Secrets *secrets, const char *study, gint64 entry, Field mac);

/* An entry's columns, in the order in which its MAC covers them after the MAC before. */
#define ENTRY_COLUMNS "study, entry, at, actor, action, target, note, digest"
enum { N_ENTRY_COLUMNS = 8 };
Digest entry_mac(const Secrets *secrets, Digest previous, const Field *columns);
