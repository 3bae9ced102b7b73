#include "models/formats/csv_export.h"

// NOLINTNEXTLINE(misc-no-recursion): findings are a few levels deep
static void flatten(json_t *object, const char *prefix, json_t *flat)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (object, key, value) {
        g_autofree char *name = prefix ? g_strconcat(prefix, ".", key, NULL) : g_strdup(key);
        if (json_is_object(value))
            flatten(value, name, flat);
        else
            json_object_set(flat, name, value);
    }
}

/* Text is always quoted, and an apostrophe disarms a first character that would start a formula. */
static void append_text(GString *csv, const char *text)
{
    g_string_append(csv, *text && strchr("=+-@\t\r", *text) ? "\"'" : "\"");
    for (; *text; text++)
        g_string_append_len(csv, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    g_string_append_c(csv, '"');
}

static char *plain_text(const json_t *value)
{
    return json_is_string(value)           ? g_strdup(json_string_value(value))
           : !value || json_is_null(value) ? g_strdup("")
                                           : json_write(value);
}

static void append_cell(GString *csv, const json_t *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < (json_is_array(value) ? json_array_size(value) : 1); i++) {
        g_autofree char *item = plain_text(json_is_array(value) ? json_array_get(value, i) : value);
        g_string_append(g_string_append(text, i ? "; " : ""), item);
    }
    if (json_is_string(value) || json_is_array(value))
        append_text(csv, text->str);
    else
        g_string_append(csv, text->str);
}

GBytes *csv_export(const json_t *rows)
{
    g_autoptr(json_t) flat_rows = json_objects(json_array_size(rows));
    g_autoptr(json_t) seen = json_object();
    for (size_t r = 0; r < json_array_size(rows); r++) {
        flatten(json_array_get(rows, r), NULL, json_array_get(flat_rows, r));
        json_object_update_missing(seen, json_array_get(flat_rows, r));
    }
    g_autoptr(json_t) columns = json_keys(seen);
    GString *csv = g_string_new(NULL);
    for (size_t r = 0; r <= json_array_size(rows); r++) {
        for (size_t c = 0; c < json_array_size(columns); c++) {
            const json_t *name = json_array_get(columns, c);
            append_cell(g_string_append(csv, c ? "," : ""),
                        r ? json_object_get(json_array_get(flat_rows, r - 1), json_string_value(name)) : name);
        }
        g_string_append(csv, "\r\n");
    }
    return g_string_free_to_bytes(csv);
}
