#include "models/pipeline/conditions.h"

#include <math.h>

static const Param test_params[] = {
    {"min", PARAM_NUMBER, "At least this.", .low = -INFINITY, .high = INFINITY},
    {"max", PARAM_NUMBER, "At most this.", .low = -INFINITY, .high = INFINITY},
    {"above", PARAM_NUMBER, "More than this.", .low = -INFINITY, .high = INFINITY},
    {"below", PARAM_NUMBER, "Less than this.", .low = -INFINITY, .high = INFINITY},
    {"not", PARAM_ANY, .help = "None of these."},
    {0},
};

static bool is_values(const json_t *test)
{
    bool plain = !json_is_object(test) && !json_is_boolean(test);
    for (size_t i = 0; i < json_array_size(test); i++) {
        const json_t *item = json_array_get(test, i);
        plain &= json_is_string(item) || json_is_number(item) || json_is_null(item);
    }
    return plain;
}

static bool is_among(const json_t *value, const json_t *wanted)
{
    g_autofree char *text = value ? covariate_text(value) : NULL;
    for (size_t i = 0; wanted && i < (json_is_array(wanted) ? json_array_size(wanted) : 1); i++) {
        const json_t *item = json_is_array(wanted) ? json_array_get(wanted, i) : wanted;
        g_autofree char *other = json_is_null(item) ? NULL : covariate_text(item);
        if (text && other ? text_alike(text, other) : text == other)
            return true;
    }
    return false;
}

/* A text that no specimen has is likely a slip. */
static bool check_texts(const char *column, json_t *wanted, const GPtrArray *specimens, GError **error)
{
    g_autoptr(json_t) items = json_pack(json_is_array(wanted) ? "O" : "[O*]", wanted);
    for (size_t k = 0; k < json_array_size(items) && !text_alike(column, "role"); k++) {
        bool found = !json_is_string(json_array_get(items, k));
        for (size_t i = 0; !found && i < specimens->len; i++) {
            g_autoptr(json_t) value = specimen_value(specimens->pdata[i], column);
            found = is_among(value, json_array_get(items, k));
        }
        if (!found)
            return fail(error, ERROR_INVALID, "no sample has the value \"%.100s\"",
                        json_string_value(json_array_get(items, k)));
    }
    return true;
}

static bool check_column(const char *column, json_t *test, const GPtrArray *specimens, GError **error)
{
    if (names_people(column))
        return fail(error, ERROR_INVALID, "conditions are kept, so they cannot name people; use `exclude`, or a sheet");
    g_autoptr(json_t) resolved = json_is_object(test) ? params_resolve(test_params, test, error) : NULL;
    if (json_is_object(test) && !resolved)
        return false;
    if (!is_values(resolved ? json_object_get(test, "not") : test))
        return fail(
            error, ERROR_INVALID,
            "a test is a text, a number, null, a list of those, or an object of min, max, above, below and not");
    bool compares = json_object_size(resolved) > (json_object_get(resolved, "not") != NULL);
    bool present = false;
    for (size_t i = 0; i < specimens->len; i++) {
        g_autoptr(json_t) value = specimen_value(specimens->pdata[i], column);
        if (compares && json_is_string(value))
            return fail(error, ERROR_INVALID, "it is compared with a number, but holds text");
        present |= value != NULL;
    }
    if (!present && !text_alike(column, "role") && !text_alike(column, "label"))
        return fail(error, ERROR_INVALID, "no sample has such a covariate; for a feature, use `cutoff`");
    return check_texts(column, resolved ? json_object_get(test, "not") : test, specimens, error);
}

bool conditions_check(json_t *conditions, const GPtrArray *specimens, GError **error)
{
    const char *column = NULL;
    json_t *test = NULL;
    json_object_foreach (conditions, column, test)
        if (!check_column(column, test, specimens, error))
            return fail_within(error, "`%.100s`: ", column);
    return true;
}

static bool passes(const json_t *value, const json_t *test)
{
    if (!json_is_object(test))
        return is_among(value, test);
    double x = json_is_number(value) ? json_number_value(value) : NAN;
    double bounds[] = {json_get_number(test, "min"), json_get_number(test, "max"), json_get_number(test, "above"),
                       json_get_number(test, "below")};
    return (isnan(bounds[0]) || x >= bounds[0]) && (isnan(bounds[1]) || x <= bounds[1]) &&
           (isnan(bounds[2]) || x > bounds[2]) && (isnan(bounds[3]) || x < bounds[3]) &&
           !is_among(value, json_object_get(test, "not"));
}

bool conditions_hold(json_t *conditions, const GPtrArray *specimen)
{
    const char *column = NULL;
    json_t *test = NULL;
    json_object_foreach (conditions, column, test) {
        g_autoptr(json_t) value = specimen_value(specimen, column);
        if (!passes(value, test))
            return false;
    }
    return true;
}
