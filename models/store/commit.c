/* Writes changes into a study's chain. One transaction takes two round trips: the uploads' rows and the lock on the
 * head, then everything else and the commit. */
#include "models/base/spool.h"
#include "models/store/change.h"

enum { LARGEST_SHARED_CHANGE = 1 << 20, LARGEST_GROUP = 256 };

typedef struct {
    Store *store;
    Connection *connection;
    const char *study;
    gint64 entry; /* the head */
    Digest mac;
    GHashTable *subjects; /* that are known to exist */
} Writer;

bool chain_start(Store *store, Connection *connection, const char *study, GError **error)
{
    Digest start = {0};
    Digest seal = head_seal(store->secrets, study, 0, field_bytes(&start, sizeof start));
    return db_run(connection, "insert into audit_heads values ($1, 0, $2, $3) on conflict do nothing",
                  FIELDS(field_text(study), field_bytes(&start, sizeof start), field_bytes(&seal, sizeof seal)), error);
}

static void send_records(const Writer *writer, const Entry *entry, bool through_upload)
{
    for (size_t r = 0; r < entry->records->len; r++) {
        const Record *record = &g_array_index(entry->records, Record, r);
        if (record_tables[record->kind].through_upload != through_upload)
            continue;
        Field fields[G_N_ELEMENTS(record->fields) + 2] = {field_text(writer->study)};
        memcpy(fields + 1, record->fields, record->n * sizeof(Field));
        fields[record->n + 1] = field_integer(writer->entry);
        db_send(writer->connection, record_insert_sql(record->kind), fields, record->n + 2 - through_upload);
        spool_release(fields[record->n].data, fields[record->n].length);
    }
}

static void send_entry(Writer *writer, const Change *change, const Entry *entry)
{
    if (entry->if_subject_is_new && !g_hash_table_add(writer->subjects, g_strdup(entry->target)))
        return;
    writer->entry++;
    Field fields[N_ENTRY_COLUMNS + 1] = {field_text(writer->study), field_integer(writer->entry),
                                         field_time(change->time),  field_text(change->actor.name),
                                         field_text(entry->action), field_text(entry->target),
                                         field_text(entry->note),   field_bytes(&entry->digest, sizeof entry->digest)};
    writer->mac = entry_mac(writer->store->secrets, writer->mac, fields);
    fields[N_ENTRY_COLUMNS] = field_bytes(&writer->mac, sizeof writer->mac);
    db_send(writer->connection,
            "insert into audit_log (" ENTRY_COLUMNS ", mac) values ($1, $2, $3, $4, $5, $6, $7, $8, $9)", fields,
            G_N_ELEMENTS(fields));
    send_records(writer, entry, false);
}

/* Locks the head, then reads it and which of the subjects exist, in a snapshot taken after the lock. */
static bool lock_head(Writer *writer, const char *subjects, GError **error)
{
    db_send(writer->connection, "select from audit_heads where study = $1 for update",
            FIELDS(field_text(writer->study)));
    g_autoptr(Rows) head =
        db_query(writer->connection,
                 "select entry, mac, seal, (select string_agg((select id from subjects where id = wanted),"
                 " ' ') from string_to_table($2, ' ') wanted) from audit_heads where study = $1",
                 FIELDS(field_text(writer->study), field_text(subjects)), error);
    if (!head)
        return false;
    if (rows_count(head) == 0)
        return fail(error, ERROR_INTERNAL, "the head of the audit chain is missing");
    writer->entry = rows_integer(head, 0, 0);
    Field mac = rows_field(head, 0, 1);
    Field seal = rows_field(head, 0, 2);
    Digest expected = head_seal(writer->store->secrets, writer->study, writer->entry, mac);
    /* Sealing a head that someone has moved back would hide the cut for good. */
    if (seal.length != sizeof expected || memcmp(seal.data, &expected, sizeof expected) != 0)
        return fail(error, ERROR_INTERNAL, "the head of the audit chain has been altered");
    memcpy(&writer->mac, mac.data, sizeof writer->mac);
    g_auto(GStrv) existing = g_strsplit(rows_text(head, 0, 3) ? rows_text(head, 0, 3) : "", " ", -1);
    for (char **id = existing; *id; id++)
        g_hash_table_add(writer->subjects, g_strdup(*id));
    return true;
}

static bool begin(Writer *writer, Change *const *changes, size_t n, GError **error)
{
    g_autoptr(GString) subjects = g_string_new(NULL);
    db_send(writer->connection, "begin", NULL, 0);
    for (size_t c = 0; c < n; c++)
        for (size_t e = 0; e < changes[c]->entries->len; e++) {
            const Entry *entry = &g_array_index(changes[c]->entries, Entry, e);
            send_records(writer, entry, true);
            if (entry->if_subject_is_new)
                g_string_append_c(g_string_append(subjects, entry->target), ' ');
        }
    return lock_head(writer, subjects->str, error);
}

static bool finish(const Writer *writer, bool announce, GError **error)
{
    Field mac = field_bytes(&writer->mac, sizeof writer->mac);
    Digest seal = head_seal(writer->store->secrets, writer->study, writer->entry, mac);
    db_send(writer->connection, "update audit_heads set entry = $2, mac = $3, seal = $4 where study = $1",
            FIELDS(field_text(writer->study), field_integer(writer->entry), mac, field_bytes(&seal, sizeof seal)));
    if (announce)
        db_send(writer->connection, NOTIFY_SQL, NULL, 0);
    if (!db_run(writer->connection, "commit", NULL, 0, error))
        return false;
    if (announce)
        store_stir(writer->store);
    return true;
}

static bool write_changes(Change *const *changes, size_t n, GError **error)
{
    Store *store = changes[0]->store;
    g_autoptr(Connection) connection = db_acquire(store->pool, error);
    g_autoptr(GHashTable) subjects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Writer writer = {.store = store, .connection = connection, .study = changes[0]->actor.study, .subjects = subjects};
    if (!connection || !begin(&writer, changes, n, error))
        return false;
    bool announce = false;
    for (size_t c = 0; c < n; c++) {
        if (changes[c]->guard && !changes[c]->guard(changes[c], connection, writer.entry + 1, error))
            return false;
        for (size_t e = 0; e < changes[c]->entries->len; e++)
            send_entry(&writer, changes[c], &g_array_index(changes[c]->entries, Entry, e));
        announce |= changes[c]->announce;
    }
    return finish(&writer, announce, error);
}

/* A change in line. Its thread sleeps until it is settled, or is asked to lead the next group. */
typedef struct {
    Change *change;
    GCond woken;
    bool leads, settled;
    GError *error;
} Ticket;

typedef struct {
    GQueue tickets;
    bool busy;
} Lane;

/* Where the database refused a group, each change is tried alone, so that one bad request cannot fail the others. */
static void write_group(Ticket *const *tickets, size_t n)
{
    Change *changes[LARGEST_GROUP] = {0};
    for (size_t i = 0; i < n; i++)
        changes[i] = tickets[i]->change;
    g_autoptr(GError) failure = NULL;
    if (write_changes(changes, n, &failure))
        return;
    for (size_t i = 0; i < n; i++)
        if (n == 1 || error_code(failure) == ERROR_UNAVAILABLE)
            tickets[i]->error = g_error_copy(failure);
        else
            write_changes(&changes[i], 1, &tickets[i]->error);
}

/* Called, and returns, with the store locked. */
static void lead(Store *store, Lane *lane)
{
    Ticket *group[LARGEST_GROUP] = {g_queue_pop_head(&lane->tickets)};
    size_t n = 1;
    while (n < LARGEST_GROUP && lane->tickets.length > 0)
        group[n++] = g_queue_pop_head(&lane->tickets);
    g_mutex_unlock(&store->lock);
    write_group(group, n);
    g_mutex_lock(&store->lock);
    Ticket *next = g_queue_peek_head(&lane->tickets);
    lane->busy = next != NULL;
    if (next) {
        next->leads = true;
        g_cond_signal(&next->woken);
    }
    for (size_t i = 0; i < n; i++) {
        group[i]->settled = true;
        g_cond_signal(&group[i]->woken);
    }
}

bool change_commit(Change *change, GError **error)
{
    if (change->guard || change->bytes > LARGEST_SHARED_CHANGE)
        return write_changes(&change, 1, error);
    Store *store = change->store;
    g_mutex_lock(&store->lock);
    Lane *lane = g_hash_table_lookup(store->lanes, change->actor.study);
    if (!lane)
        g_hash_table_insert(store->lanes, g_strdup(change->actor.study), lane = g_new0(Lane, 1));
    Ticket ticket = {.change = change, .leads = !lane->busy};
    g_cond_init(&ticket.woken);
    g_queue_push_tail(&lane->tickets, &ticket);
    lane->busy = true;
    while (!ticket.leads && !ticket.settled)
        g_cond_wait(&ticket.woken, &store->lock);
    if (!ticket.settled)
        lead(store, lane);
    g_mutex_unlock(&store->lock);
    g_cond_clear(&ticket.woken);
    bool committed = !ticket.error;
    if (!committed)
        g_propagate_error(error, ticket.error);
    return committed;
}
