#include "models/formats/cls.h"

#include "models/formats/sheet.h"

enum { LONGEST_CLS = 8 << 20 };

/* Its second line and the rest, or NULL where it is no CLS file. */
static GStrv split_file(GBytes *bytes)
{
    size_t size = 0;
    const char *raw = g_bytes_get_data(bytes, &size);
    const char *line_end = size > 0 && size <= LONGEST_CLS ? memchr(raw, '#', MIN(size, 64)) : NULL;
    if (!line_end || line_end == raw || !g_utf8_validate_len(raw, size, NULL))
        return NULL;
    g_autofree char *counts = g_strndup(raw, (size_t)(line_end - raw));
    g_autofree char *rest = g_strndup(line_end + 1, size - (size_t)(line_end + 1 - raw));
    return g_regex_match_simple("^\\x{FEFF}?\\s*\\d+[ \\t]+\\d+[ \\t]+1\\s+$", counts, 0, 0)
               ? g_strsplit_set(rest, "\r\n", 2)
               : NULL;
}

bool cls_detect(GBytes *bytes)
{
    g_auto(GStrv) parts = split_file(bytes);
    return parts && parts[0] && parts[1];
}

/* A token is a class's name, or its number from 0; any others stand for the classes in order of first appearance. */
static const char *name_of(const char *token, GStrv names, GPtrArray *seen)
{
    guint64 number = 0;
    if (g_strv_contains((const char *const *)names, token))
        return token;
    if (g_ascii_string_to_unsigned(token, 10, 0, G_MAXUINT, &number, NULL))
        return number < g_strv_length(names) ? names[number] : NULL;
    guint index = seen->len;
    if (!g_ptr_array_find_with_equal_func(seen, token, g_str_equal, &index))
        g_ptr_array_add(seen, (char *)token);
    return index < g_strv_length(names) ? names[index] : NULL;
}

bool cls_apply(GBytes *bytes, GPtrArray *samples, GError **error)
{
    g_auto(GStrv) parts = split_file(bytes);
    g_auto(GStrv) names = g_regex_split_simple("\\s+", g_strstrip(parts[0]), 0, 0);
    g_auto(GStrv) tokens = g_regex_split_simple("\\s+", g_strstrip(parts[1]), 0, 0);
    if (g_strv_length(tokens) != samples->len)
        return fail(error, ERROR_INVALID, "it has %u labels, but the matrix has %u samples", g_strv_length(tokens),
                    samples->len);
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    for (size_t i = 0; i < samples->len; i++) {
        const char *label = name_of(tokens[i], names, seen);
        if (!label)
            return fail(error, ERROR_INVALID, "label %zu is \"%.40s\", which is none of the classes on its second line",
                        i + 1, tokens[i]);
        if (!sample_set_field(samples->pdata[i], FIELD_LABEL, label, error))
            return false;
    }
    return true;
}
