#include "models/store/audit.h"

#include "models/store/change.h"
#include "models/store/view.h"

static const View entry_view = {
    "audit entry", "audit_log t",
    "json_build_object('entry', entry, 'at', rfc3339(at), 'actor', actor, 'action', action, 'target', nullif(target, "
    "''),"
    " 'note', nullif(note, ''), 'digest', encode(digest, 'hex'), 'mac', encode(mac, 'hex'))"};

bool audit_log(Store *store, Actor actor, const char *action, const char *target, const char *note, GError **error)
{
    g_autoptr(Change) change = change_new(store, actor);
    change_log(change, action, target, note);
    return change_commit(change, error);
}

bool audit_log_stranger(Store *store, const char *address, const char *action, GError **error)
{
    g_autofree char *sender =
        id_from_digest("address", secrets_digest(store->secrets, "address", FIELDS(field_text(address))));
    return audit_log(store, (Actor){UNKNOWN_KEYS, sender}, action, NULL, NULL, error);
}

json_t *audit_list(Store *store, const char *study, const json_t *filters, Page page, GError **error)
{
    return view_list(store, study, &entry_view,
                     FILTERS({"action = ?", json_get_text(filters, "action")},
                             {"actor = ?", json_get_text(filters, "actor")},
                             {"target = ?", json_get_text(filters, "target")}),
                     page, error);
}

json_t *audit_chains(Store *store, GError **error)
{
    g_autoptr(Rows) rows = pool_query(store->pool,
                                      "select json_object_agg(coalesce(name, study), study order by name)"
                                      " from audit_heads full join studies using (study)"
                                      " full join (values ('" UNKNOWN_KEYS "'::id)) unknown (study) using (study)",
                                      NULL, 0, error);
    return rows ? rows_json(rows, 0, 0, error) : NULL;
}

typedef struct {
    const Secrets *secrets;
    gint64 entries; /* that are stored */
    Digest *sums;   /* of the records found for each entry, from 1 */
    RecordKind kind;
    gint64 walked;
    Digest mac;
    const char *problem; /* the first */
    gint64 at;
} Verifier;

static void object(Verifier *verifier, gint64 entry, const char *problem)
{
    if (!verifier->problem) {
        verifier->problem = problem;
        verifier->at = entry;
    }
}

static bool holds(Field field, Digest digest)
{
    return field.length == sizeof digest && memcmp(field.data, &digest, sizeof digest) == 0;
}

static void visit_record(void *context, const Rows *rows, size_t row)
{
    Verifier *verifier = context;
    gint64 entry = rows_integer(rows, row, 0);
    Field fields[G_N_ELEMENTS((Record){0}.fields)] = {0};
    for (size_t column = 1; column < rows_width(rows); column++)
        fields[column - 1] = rows_field(rows, row, column);
    /* Slot 0 collects the records that claim no entry of the chain. */
    record_add_digest(verifier->secrets, verifier->kind, fields, rows_width(rows) - 1,
                      &verifier->sums[entry >= 1 && entry <= verifier->entries ? entry : 0]);
}

static void visit_entry(void *context, const Rows *rows, size_t row)
{
    Verifier *verifier = context;
    Field columns[N_ENTRY_COLUMNS];
    for (size_t column = 0; column < N_ENTRY_COLUMNS; column++)
        columns[column] = rows_field(rows, row, column);
    gint64 entry = ++verifier->walked;
    verifier->mac = entry_mac(verifier->secrets, verifier->mac, columns);
    if (rows_integer(rows, row, 1) != entry)
        object(verifier, entry, "this entry is missing");
    else if (!holds(rows_field(rows, row, N_ENTRY_COLUMNS), verifier->mac))
        object(verifier, entry, "this entry has been altered");
    else if (!holds(columns[N_ENTRY_COLUMNS - 1], verifier->sums[entry]))
        object(verifier, entry, "a record of this entry has been altered, removed or added");
}

static bool scan_records(Verifier *verifier, Connection *connection, const char *study, GError **error)
{
    for (verifier->kind = 0; verifier->kind < N_RECORD_KINDS; verifier->kind++) {
        const RecordTable *table = &record_tables[verifier->kind];
        g_autofree char *sql = g_strdup_printf(
            "select entry, %s from %s %s where study = $1", table->columns, table->table,
            table->through_upload ? "left join (select study, id as upload, entry from uploads) u using (study, upload)"
                                  : "");
        if (!db_scan(connection, (Scan){sql, study, table->large ? 64 : 4096}, visit_record, verifier, error))
            return false;
    }
    return true;
}

static void check_ends(Verifier *verifier, const char *study, const Rows *head)
{
    gint64 last = rows_integer(head, 0, 1);
    if (last > verifier->entries)
        object(verifier, verifier->entries + 1, "this entry is missing");
    if (!holds(rows_field(head, 0, 2), verifier->mac) ||
        !holds(rows_field(head, 0, 3), head_seal(verifier->secrets, study, last, rows_field(head, 0, 2))))
        object(verifier, verifier->entries, "the chain's head is missing or has been altered");
    if (!holds(field_bytes(&verifier->sums[0], sizeof(Digest)), (Digest){0}))
        object(verifier, verifier->entries, "there are records that belong to no entry");
}

json_t *audit_verify(Store *store, const char *study, GError **error)
{
    g_autoptr(GMutexLocker) turn UNUSED = g_mutex_locker_new(&store->verifying);
    g_autoptr(Connection) connection = db_acquire(store->pool, error);
    if (!connection)
        return NULL;
    db_send(connection, "begin isolation level repeatable read read only", NULL, 0);
    db_send(connection, "set local cursor_tuple_fraction = 1", NULL, 0);
    g_autoptr(Rows) head = db_query(connection,
                                    "select stored, entry, mac, seal from (select count(*) as stored from audit_log"
                                    " where study = $1) log left join audit_heads on study = $1",
                                    FIELDS(field_text(study)), error);
    if (!head)
        return NULL;
    g_autofree Digest *sums = g_new0(Digest, (size_t)rows_integer(head, 0, 0) + 1);
    Verifier verifier = {.secrets = store->secrets, .entries = rows_integer(head, 0, 0), .sums = sums};
    Scan entries = {"select " ENTRY_COLUMNS ", mac from audit_log where study = $1 order by entry", study, 4096};
    if (!scan_records(&verifier, connection, study, error) ||
        !db_scan(connection, entries, visit_entry, &verifier, error) || !db_run(connection, "commit", NULL, 0, error))
        return NULL;
    check_ends(&verifier, study, head);
    json_t *verdict = json_pack("{sb sI}", "intact", !verifier.problem, "entries", (json_int_t)verifier.entries);
    if (verifier.problem)
        json_object_update_new(verdict,
                               json_pack("{ss sI}", "problem", verifier.problem, "entry", (json_int_t)verifier.at));
    return verdict;
}
