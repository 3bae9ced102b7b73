#include "handlers/multipart.h"

#include "models/base/limits.h"
#include "models/base/spool.h"
#include "models/formats/upload.h"

enum { LONGEST_HEADERS = 8192, MOST_FIELDS = 100 };

/* The value of `; name=value` in a header, without its quotes. */
static char *header_parameter(const char *header, const char *name)
{
    for (const char *at = strchr(header, ';'); at; at = strchr(at, ';')) {
        at += 1 + strspn(at + 1, " \t");
        size_t length = strcspn(at, "=;");
        bool wanted = length == strlen(name) && g_ascii_strncasecmp(at, name, length) == 0;
        at += length + (at[length] == '=');
        bool quoted = *at == '"';
        at += quoted;
        length = strcspn(at, quoted ? "\"" : "; \t");
        if (wanted)
            return g_strndup(at, length);
        at += length;
    }
    return NULL;
}

bool fields_add(json_t *fields, const char *name, const char *value, size_t length, GError **error)
{
    if (!g_utf8_validate(name, -1, NULL) || !g_utf8_validate_len(value, length, NULL))
        return fail(error, ERROR_MALFORMED, "the field `%.100s` is not UTF-8 text", name);
    if (length == 0)
        return true;
    g_autoptr(json_t) text = json_stringn(value, length);
    if (json_object_get(fields, name) && !json_equal(json_object_get(fields, name), text))
        return fail(error, ERROR_INVALID, "the field `%.100s` is given twice", name);
    if (json_object_size(fields) == MOST_FIELDS)
        return fail(error, ERROR_TOO_LARGE, "a request may have %d fields", MOST_FIELDS);
    return json_object_set(fields, name, text) == 0;
}

/* A part runs from the line break after its boundary to the one before the next. */
static bool add_part(GBytes *body, const char *start, const char *end, json_t *fields, GPtrArray *files, GError **error)
{
    const char *blank = memmem(start, MIN((size_t)(end + 2 - start), LONGEST_HEADERS), "\r\n\r\n", 4);
    g_autofree char *headers = blank ? g_strndup(start, (size_t)(blank - start)) : g_strdup("");
    char *disposition = strcasestr(headers, "\nContent-Disposition:");
    if (disposition)
        disposition[strcspn(disposition, "\r")] = '\0';
    g_autofree char *name = disposition ? header_parameter(disposition, "name") : NULL;
    if (!name)
        return fail(error, ERROR_MALFORMED, "a part of the form has no Content-Disposition with a name");
    g_autofree char *file_name = header_parameter(disposition, "filename");
    const char *content = MIN(blank + 4, end);
    size_t size = (size_t)(end - content);
    bool holds_file = upload_takes_part(name) || (file_name && !g_str_equal(file_name, name));
    if (!holds_file)
        return fields_add(fields, name, content, size, error);
    if (files->len == LIMIT_FILES)
        return fail(error, ERROR_TOO_LARGE, "the upload holds more than %zu files", LIMIT_FILES);
    size_t offset = (size_t)(content - (const char *)g_bytes_get_data(body, NULL));
    /* A browser sends a file input that was left empty as a part without a name or content. */
    if (size > 0 || (file_name && *file_name))
        files_add(files, name, file_name && !g_str_equal(file_name, name) ? file_name : "",
                  g_bytes_new_from_bytes(body, offset, size));
    return true;
}

bool multipart_split(const char *content_type, GBytes *body, json_t *fields, GPtrArray *files, GError **error)
{
    g_autofree char *boundary = header_parameter(content_type, "boundary");
    if (!boundary || !*boundary)
        return fail(error, ERROR_MALFORMED, "the multipart Content-Type has no boundary");
    g_autofree char *delimiter = g_strconcat("\r\n--", boundary, NULL);
    size_t length = strlen(delimiter);
    size_t size = 0;
    const char *text = g_bytes_get_data(body, &size);
    const char *at = size ? memmem(text, size, delimiter + 2, length - 2) : NULL;
    for (at = at ? at + length - 2 : NULL; at && at + 2 <= text + size;) {
        if (at[0] == '-' && at[1] == '-')
            return true;
        const char *next = spool_find(at, (size_t)(text + size - at), delimiter);
        if (next && !add_part(body, at, next, fields, files, error))
            return false;
        at = next ? next + length : NULL;
    }
    return fail(error, ERROR_MALFORMED, "the multipart body is cut short: its closing boundary is missing");
}
