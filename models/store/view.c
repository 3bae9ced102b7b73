#include "models/store/view.h"

enum { MOST_FILTERS = 8 };

bool fail_not_found(GError **error, const char *noun, const char *id)
{
    return fail(error, ERROR_NOT_FOUND, "this study has no %s \"%.100s\"", noun, id);
}

static json_t *merge_objects(const Rows *rows, size_t row, GError **error)
{
    g_autoptr(json_t) item = json_object();
    for (size_t column = 1; column < rows_width(rows); column++) {
        json_t *object = rows_json(rows, row, column, error);
        if (!object)
            return NULL;
        json_object_update_new(item, object);
    }
    return g_steal_pointer(&item);
}

json_t *view_list(Store *store, const char *study, const View *view, const Filter *filters, size_t n, Page page,
                  GError **error)
{
    gint64 cursor = page.cursor == 0 && page.newest_first ? G_MAXINT64 : page.cursor;
    Field fields[3 + MOST_FILTERS] = {field_text(study), field_integer(cursor), field_integer((gint64)page.limit + 1)};
    size_t n_fields = 3;
    g_assert(n <= MOST_FILTERS);
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "select t.entry, %s from %s where t.study = $1 and t.entry %c $2", view->objects, view->from,
                    page.newest_first ? '<' : '>');
    for (const Filter *filter = filters; filter && filter < filters + n; filter++) {
        if (!filter->value)
            continue;
        fields[n_fields++] = field_text(filter->value);
        const char *mark = strchr(filter->condition, '?');
        g_string_append_printf(sql, " and %.*s$%zu%s", (int)(mark - filter->condition), filter->condition, n_fields,
                               mark + 1);
    }
    g_string_append_printf(sql, " order by t.entry %s limit $3", page.newest_first ? "desc" : "asc");
    g_autoptr(Rows) rows = pool_query(store->pool, sql->str, fields, n_fields, error);
    if (!rows)
        return NULL;
    g_autoptr(json_t) items = json_array();
    for (size_t row = 0; row < MIN(rows_count(rows), page.limit); row++)
        if (json_array_append_new(items, merge_objects(rows, row, error)) != 0)
            return NULL;
    json_t *next = rows_count(rows) > page.limit
                       ? json_sprintf("%" G_GINT64_FORMAT, rows_integer(rows, page.limit - 1, 0))
                       : json_null();
    return json_pack("{sO so}", "items", items, "next", next);
}

json_t *view_get(Store *store, const char *study, const View *view, const char *id, GError **error)
{
    g_autofree char *sql =
        g_strdup_printf("select t.entry, %s from %s where t.study = $1 and t.id = $2", view->objects, view->from);
    g_autoptr(Rows) rows = pool_query(store->pool, sql, FIELDS(field_text(study), field_text(id)), error);
    if (!rows || (rows_count(rows) == 0 && !fail_not_found(error, view->noun, id)))
        return NULL;
    return merge_objects(rows, 0, error);
}
