#include "models/store/originals.h"

#include "models/base/limits.h"
#include "models/base/spool.h"
#include "models/store/internal.h"

enum { RANK, UPLOADS, POSITION, PART, NAME, BYTES };

typedef struct {
    GPtrArray *files;
    GArray *starts;
    Spool *spool;
    GError *failure;
} Gathering;

static void visit_chunk(void *context, const Rows *rows, size_t row)
{
    Gathering *gathering = context;
    if (rows_integer(rows, row, POSITION) == 0) {
        size_t start = spool_size(gathering->spool);
        g_array_append_val(gathering->starts, start);
        files_add(gathering->files, rows_text(rows, row, PART), rows_text(rows, row, NAME), NULL);
        if (rows_integer(rows, row, UPLOADS) > 1)
            ((File *)gathering->files->pdata[gathering->files->len - 1])->folder =
                g_strdup_printf("upload-%" G_GINT64_FORMAT, rows_integer(rows, row, RANK));
    }
    Field chunk = rows_field(rows, row, BYTES);
    if (!gathering->failure)
        spool_append(gathering->spool, chunk.data, chunk.length, &gathering->failure);
}

GPtrArray *originals_load(Store *store, const char *study, const char *id, GError **error)
{
    g_autoptr(GPtrArray) files = files_new();
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autoptr(Spool) spool = spool_new(64 * MIB);
    Gathering gathering = {files, starts, spool, NULL};
    g_autofree char *key = g_strconcat(study, " ", id, NULL);
    Scan scan = {"select rank, uploads, position, part, name, bytes from"
                 " (select id, study, rank() over (order by entry), count(*) over () uploads from uploads"
                 "  where study = split_part($1, ' ', 1) and id in (select id from uploads where dataset = "
                 "split_part($1, ' ', 2)"
                 "  union all select upload from results where id = split_part($1, ' ', 2))) u"
                 " join upload_chunks c on (c.study, c.upload) = (u.study, u.id) order by rank, file, position",
                 key, 8};
    g_autoptr(Connection) connection = db_acquire(store->pool, error);
    if (connection)
        db_send(connection, "begin read only", NULL, 0);
    bool scanned = connection && db_scan(connection, scan, visit_chunk, &gathering, error) &&
                   db_run(connection, "commit", NULL, 0, error);
    g_autoptr(GError) failure = gathering.failure;
    if (scanned && failure)
        return fail_null(error, error_code(failure), "%s", failure->message);
    g_autoptr(GBytes) all = scanned ? spool_finish(spool, error) : NULL;
    if (!all)
        return NULL;
    g_array_append_vals(starts, &(size_t){g_bytes_get_size(all)}, 1);
    const size_t *at = (const void *)starts->data;
    for (size_t i = 0; i < files->len; i++)
        ((File *)files->pdata[i])->bytes = g_bytes_new_from_bytes(all, at[i], at[i + 1] - at[i]);
    return files->len > 0 ? g_steal_pointer(&files)
                          : fail_null(error, ERROR_NOT_FOUND, "no uploaded file is kept for %.100s", id);
}
