#include "models/base/params.h"

#include "models/base/limits.h"

#include <math.h>

static const char *const type_names[] = {
    [PARAM_FLAG] = "boolean",  [PARAM_INTEGER] = "integer", [PARAM_NUMBER] = "number", [PARAM_TEXT] = "text",
    [PARAM_TEXTS] = "texts",   [PARAM_NUMBERS] = "numbers", [PARAM_RANGE] = "range",   [PARAM_RANGES] = "ranges",
    [PARAM_OBJECT] = "object", [PARAM_LIST] = "list",       [PARAM_ANY] = "any",
};

static json_t *check_number(const Param *param, const json_t *value, GError **error)
{
    bool whole = param->type == PARAM_INTEGER;
    double number = json_number_value(value);
    if (!json_is_number(value) || number < param->low || number > param->high || (whole && number != floor(number)))
        return fail_null(error, ERROR_INVALID, "`%s` must be a %snumber from %.16g to %.16g", param->name,
                         whole ? "whole " : "", param->low, param->high);
    return whole ? json_integer((json_int_t)number) : json_real(number);
}

static json_t *check_text(const Param *param, const json_t *value, GError **error)
{
    if (!json_is_string(value))
        return fail_null(error, ERROR_INVALID, "`%s` must be text, in quotes", param->name);
    g_autofree char *text = g_strstrip(g_strdup(json_string_value(value)));
    size_t longest = MAX(LIMIT_NAME_BYTES, (size_t)param->high);
    if (!*text || strlen(text) > longest)
        return fail_null(error, ERROR_INVALID, "`%s` must be 1 to %zu bytes long", param->name, longest);
    if (!param->choices)
        return json_string(text);
    g_auto(GStrv) choices = g_strsplit(param->choices, " ", -1);
    for (char **choice = choices; *choice; choice++)
        if (g_ascii_strcasecmp(*choice, text) == 0)
            return json_string(*choice);
    g_autofree char *listed = g_strjoinv(", ", choices);
    return fail_null(error, ERROR_INVALID, "`%s` is \"%s\", but must be one of: %s", param->name, text, listed);
}

static json_t *check_any_number(const Param *param, const json_t *value, GError **error)
{
    if (!json_is_number(value))
        return fail_null(error, ERROR_INVALID, "`%s` must be a list of numbers", param->name);
    return json_real(json_number_value(value));
}

static json_t *check_range(const Param *param, const json_t *value, GError **error)
{
    const json_t *first = json_array_get(value, 0);
    const json_t *second = json_array_get(value, 1);
    double a = json_number_value(first);
    double b = json_number_value(second);
    if (json_array_size(value) != 2 || !json_is_number(first) || !json_is_number(second) || a == b)
        return fail_null(error, ERROR_INVALID, "`%s` must be %s", param->name,
                         param->type == PARAM_RANGE ? "two different numbers, as in [900, 1800]"
                                                    : "a list of ranges, as in [[900, 1800]]");
    return json_pack("[ff]", fmin(a, b), fmax(a, b));
}

typedef json_t *Check(const Param *param, const json_t *value, GError **error);

static json_t *check_each(const Param *param, const json_t *list, Check *check, GError **error)
{
    if (!json_is_array(list) || json_array_size(list) > LIMIT_LIST_ITEMS)
        return fail_null(error, ERROR_INVALID, "`%s` must be a list of at most %zu items", param->name,
                         LIMIT_LIST_ITEMS);
    g_autoptr(json_t) checked = json_array();
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = check(param, json_array_get(list, i), error);
        if (!item)
            return NULL;
        json_array_append_new(checked, item);
    }
    return g_steal_pointer(&checked);
}

static json_t *check_kind(const Param *param, const json_t *value, bool fits, const char *kind, GError **error)
{
    return fits ? json_incref((json_t *)value) : fail_null(error, ERROR_INVALID, "`%s` must be %s", param->name, kind);
}

static json_t *check_value(const Param *param, const json_t *value, GError **error)
{
    switch (param->type) {
    case PARAM_FLAG:
        return check_kind(param, value, json_is_boolean(value), "true or false", error);
    case PARAM_INTEGER:
    case PARAM_NUMBER:
        return check_number(param, value, error);
    case PARAM_TEXT:
        return check_text(param, value, error);
    case PARAM_TEXTS: {
        g_autoptr(json_t) list = json_pack(json_is_array(value) ? "O" : "[O]", value);
        return check_each(param, list, check_text, error);
    }
    case PARAM_NUMBERS:
        return check_each(param, value, check_any_number, error);
    case PARAM_RANGE:
        return check_range(param, value, error);
    case PARAM_RANGES:
        return check_each(param, value, check_range, error);
    case PARAM_OBJECT:
        return check_kind(param, value, json_is_object(value), "an object", error);
    case PARAM_LIST:
        return check_kind(param, value, json_is_array(value), "a list", error);
    case PARAM_ANY:
        break;
    }
    return json_incref((json_t *)value);
}

json_t *param_candidates(const json_t *value)
{
    return json_object_size(value) == 1 ? json_object_get(value, "search") : NULL;
}

static json_t *grid_of(const Param *param)
{
    g_auto(GStrv) words = g_strsplit(param->grid, " ", -1);
    json_t *grid = json_array();
    for (char **word = words; *word; word++)
        json_array_append_new(grid,
                              param->type == PARAM_TEXT ? json_string(*word) : json_real(g_ascii_strtod(*word, NULL)));
    return grid;
}

static json_t *check_searchable(const Param *param, const json_t *value, GError **error)
{
    const json_t *candidates = param_candidates(value);
    if (!candidates)
        return check_value(param, value, error);
    if (param->grid && g_strcmp0(json_string_value(candidates), "all") == 0)
        return json_pack("{so}", "search", grid_of(param));
    if (json_array_size(candidates) == 0)
        return fail_null(error, ERROR_INVALID, "the search for `%s` needs a list of candidates", param->name);
    json_t *checked = check_each(param, candidates, check_value, error);
    return checked ? json_pack("{so}", "search", checked) : NULL;
}

static json_t *check_from_text(const Param *param, const json_t *value, GError **error)
{
    if (param->type == PARAM_TEXT || !json_is_string(value))
        return check_value(param, value, error);
    g_autofree char *lower = g_ascii_strdown(json_string_value(value), -1);
    const char *text = param->type == PARAM_FLAG ? lower : json_string_value(value);
    g_autoptr(json_t) parsed = json_parse(text, strlen(text), NULL);
    return check_value(param, parsed ? parsed : value, error);
}

static bool check_names(const Param *params, const json_t *given, GError **error)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)given, name, value) {
        const Param *param = params;
        while (param && param->name && !g_str_equal(param->name, name))
            param++;
        if (param && param->name)
            continue;
        g_autoptr(GString) known = g_string_new(NULL);
        for (param = params; param && param->name; param++)
            g_string_append_printf(known, "%s%s", known->len ? ", " : "", param->name);
        return fail(error, ERROR_INVALID, "unknown parameter `%.100s`; known here: %s", name,
                    known->len ? known->str : "none");
    }
    return true;
}

static json_t *fallback_value(const Param *param)
{
    return param->fallback ? json_parse(param->fallback, strlen(param->fallback), NULL) : NULL;
}

static json_t *resolve(const Param *params, const json_t *given, Check *check, GError **error)
{
    if (given && !json_is_object(given))
        return fail_null(error, ERROR_INVALID, "expected a JSON object, in braces");
    if (!check_names(params, given, error))
        return NULL;
    g_autoptr(json_t) resolved = json_object();
    for (const Param *param = params; param && param->name; param++) {
        const json_t *value = json_object_get(given, param->name);
        bool absent = !value || json_is_null(value);
        if (absent && param->required)
            return fail_null(error, ERROR_INVALID, "`%s` is required. %s", param->name, param->help);
        json_t *settled = absent ? fallback_value(param) : check(param, value, error);
        if (!absent && !settled)
            return NULL;
        if (settled)
            json_object_set_new(resolved, param->name, settled);
    }
    return g_steal_pointer(&resolved);
}

json_t *params_resolve(const Param *params, const json_t *given, GError **error)
{
    return resolve(params, given, check_value, error);
}

json_t *params_resolve_searchable(const Param *params, const json_t *given, GError **error)
{
    return resolve(params, given, check_searchable, error);
}

json_t *params_resolve_text(const Param *params, const json_t *given, GError **error)
{
    return resolve(params, given, check_from_text, error);
}

Range param_range(const json_t *range)
{
    return (Range){json_number_value(json_array_get(range, 0)), json_number_value(json_array_get(range, 1))};
}

static json_t *describe(const Param *param)
{
    json_t *entry = json_pack("{ss ss ss sb so*}", "name", param->name, "type", type_names[param->type], "help",
                              param->help, "required", param->required, "default", fallback_value(param));
    if (param->type == PARAM_INTEGER || param->type == PARAM_NUMBER)
        json_object_update_new(entry, json_pack("{sf sf}", "minimum", param->low, "maximum", param->high));
    if (param->grid)
        json_object_set_new(entry, "grid", grid_of(param));
    if (param->choices) {
        g_auto(GStrv) choices = g_strsplit(param->choices, " ", -1);
        json_t *list = json_array();
        for (char **choice = choices; *choice; choice++)
            json_array_append_new(list, json_string(*choice));
        json_object_set_new(entry, "choices", list);
    }
    return entry;
}

json_t *params_describe(const Param *params)
{
    json_t *list = json_array();
    for (const Param *param = params; param && param->name; param++)
        json_array_append_new(list, describe(param));
    return list;
}
