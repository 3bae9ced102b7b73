#include "models/base/names.h"

#include <math.h>

enum { CARBAMIDOMETHYL = 57 };

static gboolean round_mass(const GMatchInfo *match, GString *result, void *data UNUSED)
{
    g_autofree char *mass = g_match_info_fetch(match, 1);
    if (mass && *mass && round(g_ascii_strtod(mass, NULL)) != CARBAMIDOMETHYL)
        g_string_append_printf(result, "[%+.0f]", g_ascii_strtod(mass, NULL));
    return FALSE;
}

char *feature_key(const char *name)
{
    static GRegex *mark;
    if (g_once_init_enter(&mark))
        g_once_init_leave(
            &mark, g_regex_new(
                       "\\[([-+]\\d{1,5}(?:\\.\\d*)?)\\]|(?<=c)(?:\\[carbamidomethyl[^]]*\\]|\\[cam\\]|\\(unimod:4\\))",
                       0, 0, NULL));
    g_autofree char *folded = g_str_is_ascii(name) ? g_ascii_strdown(name, -1) : g_utf8_casefold(name, -1);
    return strpbrk(folded, "[(") ? g_regex_replace_eval(mark, folded, -1, 0, 0, round_mass, NULL, NULL)
                                 : g_steal_pointer(&folded);
}

/* Among the columns that no name has claimed. One that two columns share is no match. */
static void find_loosely(const Layout *layout, const char *const *names, size_t n, size_t *found)
{
    g_autofree bool *claimed = g_new0(bool, layout->width + 1);
    for (size_t i = 0; i < n; i++)
        claimed[found[i]] = true;
    g_autoptr(GHashTable) columns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t j = 0; j < layout->width; j++) {
        char *key = claimed[j + 1] ? NULL : feature_key(layout->names[j]);
        if (key)
            g_hash_table_insert(columns, key, GSIZE_TO_POINTER(g_hash_table_contains(columns, key) ? 0 : j + 1));
    }
    for (size_t i = 0; i < n && g_hash_table_size(columns) > 0; i++) {
        g_autofree char *key = found[i] ? NULL : feature_key(names[i]);
        if (key && (found[i] = GPOINTER_TO_SIZE(g_hash_table_lookup(columns, key))))
            g_hash_table_remove(columns, key);
    }
}

size_t *layout_find(const Layout *layout, const char *const *names, size_t n)
{
    size_t *found = g_new0(size_t, n + 1);
    if (!layout->names)
        return found;
    g_autoptr(GHashTable) columns = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t j = 0; j < layout->width; j++)
        g_hash_table_insert(columns, layout->names[j], GSIZE_TO_POINTER(j + 1));
    size_t exact = 0;
    for (size_t i = 0; i < n; i++)
        exact += (found[i] = GPOINTER_TO_SIZE(g_hash_table_lookup(columns, names[i]))) != 0;
    if (exact < n)
        find_loosely(layout, names, n, found);
    return found;
}

size_t layout_find_one(const Layout *layout, const char *name)
{
    g_autofree size_t *found = layout_find(layout, &name, 1);
    return *found;
}

size_t *layout_require(const Layout *layout, const json_t *names, const char *field, GError **error)
{
    size_t n = json_array_size(names);
    if (n == 0)
        return fail_null(error, ERROR_INVALID, "`%s` needs at least one name", field);
    g_autofree const char **texts = g_new0(const char *, n);
    for (size_t i = 0; i < n; i++)
        if (!(texts[i] = json_string_value(json_array_get(names, i))))
            return fail_null(error, ERROR_INVALID, "`%s` lists names, in quotes", field);
    g_autofree size_t *columns = layout_find(layout, texts, n);
    g_autofree bool *seen = g_new0(bool, layout->width);
    for (size_t i = 0; i < n; i++) {
        columns[i] = columns[i] ? columns[i] : layout_find_one(layout, texts[i]);
        if (columns[i]-- == 0)
            return fail_null(error, ERROR_INVALID, "`%s` names %s, which is not among the %zu features%s%s", field,
                             texts[i], layout->width, layout->names ? ", such as " : "",
                             layout->names ? layout->names[0] : "");
        if (seen[columns[i]])
            return fail_null(error, ERROR_INVALID, "`%s` names %s twice", field, texts[i]);
        seen[columns[i]] = true;
    }
    return g_steal_pointer(&columns);
}

GStrv ratio_parse(const char *text, NameKnown *known, const void *context)
{
    if (known(context, text))
        return g_strdupv((char *[]){(char *)text, NULL});
    for (const char *slash = strchr(text, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *above = g_strstrip(g_strndup(text, (size_t)(slash - text)));
        g_autofree char *below = g_strstrip(g_strdup(slash + 1));
        if (known(context, above) && known(context, below))
            return g_strdupv((char *[]){above, below, NULL});
    }
    return NULL;
}
