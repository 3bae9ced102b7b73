#include "server/settings.h"

typedef struct {
    char *text;
    gboolean flag;
    char *help;
} Slot;

static void slot_clear(void *data)
{
    Slot *slot = data;
    g_free(slot->text);
    g_free(slot->help);
}

static const char *from_environment(const Param *param)
{
    g_autofree char *upper = g_strdelimit(g_ascii_strup(param->name, -1), "-", '_');
    g_autofree char *variable = g_strconcat("ASSAYD_", upper, NULL);
    const char *value = g_getenv(variable);
    if (value && param->type == PARAM_FLAG && (g_str_equal(value, "1") || g_str_equal(value, "0")))
        return *value == '1' ? "true" : "false";
    return value && *value ? value : NULL;
}

static GOptionEntry option_entry(const Param *param, Slot *slot)
{
    if (param->type == PARAM_FLAG)
        return (GOptionEntry){param->name, .arg = G_OPTION_ARG_NONE, .arg_data = &slot->flag,
                              .description = param->help};
    slot->help =
        param->fallback ? g_strdup_printf("%s (default: %s)", param->help, param->fallback) : g_strdup(param->help);
    return (GOptionEntry){param->name, .arg = G_OPTION_ARG_FILENAME, .arg_data = &slot->text, .description = slot->help,
                          .arg_description = param->type == PARAM_TEXT ? "TEXT" : "N"};
}

json_t *settings_parse(const char *command, const char *summary, const Param *params, char **arguments, GError **error)
{
    guint n = 0;
    while (params[n].name)
        n++;
    g_autoptr(GArray) slots = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Slot)), n);
    g_array_set_clear_func(slots, slot_clear);
    g_autofree GOptionEntry *entries = g_new0(GOptionEntry, n + 1);
    for (size_t i = 0; i < n; i++)
        entries[i] = option_entry(&params[i], &g_array_index(slots, Slot, i));
    g_autofree char *name = g_strconcat("assayd ", command, NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, summary);
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) rest = g_strdupv(arguments);
    if (!g_option_context_parse_strv(context, &rest, error))
        return NULL;
    if (rest[1])
        return fail_null(error, ERROR_INVALID, "unexpected argument \"%s\"; see `%s --help`", rest[1], name);
    g_autoptr(json_t) given = json_object();
    for (size_t i = 0; i < n; i++) {
        const Slot *slot = &g_array_index(slots, Slot, i);
        const char *value = slot->flag ? "true" : slot->text ? slot->text : from_environment(&params[i]);
        json_object_set_new(given, params[i].name, json_text(value));
    }
    return params_resolve_text(params, given, error);
}
