#include "models/store/records.h"

const RecordTable record_tables[N_RECORD_KINDS] = {
    [RECORD_STUDY] = {"studies", .columns = "name, created_at"},
    [RECORD_KEY] = {"keys", .columns = "id, digest, role, name, created_at, expires_at"},
    [RECORD_KEY_REVOCATION] = {"key_revocations", .columns = "key, at"},
    [RECORD_SUBJECT] = {"subjects", .columns = "id, code, created_at"},
    [RECORD_SUBJECT_VERSION] = {"subject_versions", .columns = "subject, attributes, at"},
    [RECORD_DATASET] = {"datasets", "id, card, layout, created_at", .large = true},
    [RECORD_UPLOAD] = {"uploads", .columns = "id, dataset, fields, created_at"},
    [RECORD_UPLOAD_CHUNK] = {"upload_chunks", "upload, file, position, part, name, bytes", true, true},
    [RECORD_SAMPLE] = {"samples", "upload, position, subject, description, layout, measurements", true, true},
    [RECORD_MODEL] = {"models", "id, name, version, dataset, card, findings, artifact, created_at", .large = true},
    [RECORD_MODEL_STATE] = {"model_states", .columns = "model, state, reason, at"},
    [RECORD_GENE_SETS] = {"gene_sets", "id, name, n_sets, sets, created_at", .large = true},
    [RECORD_ANALYSIS] = {"analyses", "id, dataset, card, findings, created_at", .large = true},
    [RECORD_SAMPLE_FINDING] = {"sample_findings", .columns = "owner, upload, position, subject, findings"},
    [RECORD_RESULT] = {"results", .columns = "id, subject, model, upload, body, created_at"},
    [RECORD_SAMPLE_PIXELS] = {"sample_pixels", "upload, position, chunk, bytes", true, true},
    [RECORD_DATASET_VERSION] = {"dataset_versions", .columns = "dataset, card, at"},
    [RECORD_EVALUATION] = {"evaluations", "id, model, dataset, card, findings, created_at", .large = true},
    [RECORD_CONTROL] = {"controls", .columns = "id, model, upload, batch, material, outcome, body, created_at"},
};

static char *write_insert(const RecordTable *table)
{
    g_autofree char *columns = g_strconcat("study, ", table->columns, table->through_upload ? "" : ", entry", NULL);
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "insert into %s (%s) values ($1", table->table, columns);
    int parameter = 1;
    for (const char *at = columns; (at = strchr(at + 1, ','));)
        g_string_append_printf(sql, ", $%d", ++parameter);
    return g_string_free(g_string_append_c(sql, ')'), FALSE);
}

const char *record_insert_sql(RecordKind kind)
{
    static char *statements[N_RECORD_KINDS];
    if (g_once_init_enter(&statements[kind]))
        g_once_init_leave(&statements[kind], write_insert(&record_tables[kind]));
    return statements[kind];
}

void record_add_digest(const Secrets *secrets, RecordKind kind, const Field *fields, size_t n, Digest *sum)
{
    Digest digest = secrets_digest(secrets, record_tables[kind].table, fields, n);
    unsigned carry = 0;
    for (size_t i = 0; i < sizeof digest; i++, carry /= 256) {
        carry += (unsigned)sum->bytes[i] + digest.bytes[i];
        sum->bytes[i] = (guint8)carry;
    }
}

Digest head_seal(const Secrets *secrets, const char *study, gint64 entry, Field mac)
{
    return secrets_digest(secrets, "head", FIELDS(field_text(study), field_integer(entry), mac));
}

Digest entry_mac(const Secrets *secrets, Digest previous, const Field *columns)
{
    Field fields[1 + N_ENTRY_COLUMNS] = {field_bytes(&previous, sizeof previous)};
    memcpy(fields + 1, columns, N_ENTRY_COLUMNS * sizeof *columns);
    return secrets_digest(secrets, "entry", fields, G_N_ELEMENTS(fields));
}
