#include "models/pipeline/recipe.h"

#include "models/base/assets.h"
#include "models/base/batch.h"
#include "models/base/limits.h"
#include "models/learners/registry.h"
#include "models/steps/registry.h"

#define RECIPE_FOLDER "models/pipeline/recipes"

static const Param recipe_params[] = {
    {"name", PARAM_TEXT, .help = "What the recipe is called."},
    {"summary", PARAM_TEXT, "What it does.", .high = 2000},
    {"modality", PARAM_TEXT, "The kind of measurement.", .required = true, .choices = MODALITIES},
    {"replicates", PARAM_TEXT, "Average the replicates first, or keep them apart and average their scores.",
     "\"average\"", .choices = "average keep"},
    {"steps", PARAM_LIST, "The steps, in order.", .fallback = "[]"},
    {"learner", PARAM_OBJECT, "It is an object such as {\"learner\": \"lda\"}.", .required = true},
    {"published", PARAM_OBJECT, .help = "For the learner `declared`: its source, classes and published figures."},
    {"validation", PARAM_OBJECT, "Defaults for the validation.", .fallback = "{}"},
    {0},
};

static json_t *load_named(const char *name, GError **error)
{
    g_autofree char *path = g_strdup_printf(RECIPE_FOLDER "/%s.json", name);
    g_autoptr(GBytes) bytes = asset_read(path);
    if (!bytes)
        return fail_null(error, ERROR_INVALID, "there is no recipe called `%.100s`; GET /v1/recipes lists them", name);
    return json_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

static void option_clear(void *option)
{
    json_decref(((Option *)option)->params);
}

static void setting_clear(void *setting)
{
    json_decref(((Setting *)setting)->params);
}

/* Counts through the searched values like an odometer, the last fastest. */
static bool expand_settings(Part *part, Option option, size_t room, GError **error)
{
    size_t count = 1;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (option.params, name, value)
        count = MIN(count * MAX(json_array_size(param_candidates(value)), 1), LIMIT_CANDIDATES + 1);
    if (part->settings->len + count > MIN(room, LIMIT_CANDIDATES))
        return fail(error, ERROR_INVALID, "the searches combine to more than %zu candidates", LIMIT_CANDIDATES);
    for (size_t s = 0; s < count; s++) {
        Setting setting = {option.method, json_copy(option.params), part->options->len - 1};
        size_t stride = count;
        json_object_foreach (option.params, name, value) {
            size_t choices = json_array_size(param_candidates(value));
            if (choices > 0 && (stride /= choices) > 0)
                json_object_set(setting.params, name, json_array_get(param_candidates(value), s / stride % choices));
        }
        g_array_append_val(part->settings, setting);
    }
    return true;
}

static bool add_option(Recipe *recipe, const char *kind, const json_t *entry, GError **error)
{
    g_autoptr(json_t) given = NULL;
    Option option = {method_of_entry(g_str_equal(kind, "step") ? all_steps : all_learners, kind, entry, &given, error),
                     NULL};
    if (!option.method)
        return false;
    option.params = params_resolve_searchable(option.method->params, given, error);
    if (!option.params)
        return fail_within(error, "%s %s: ", kind, option.method->name);
    Part *part = &recipe->parts[recipe->n_parts - 1];
    g_array_append_val(part->options, option);
    return expand_settings(part, option, LIMIT_RANKED_CANDIDATES / recipe->n_candidates, error);
}

static bool add_part(Recipe *recipe, const char *kind, const json_t *entry, GError **error)
{
    Part *part = &recipe->parts[recipe->n_parts++];
    *part = (Part){g_array_new(FALSE, FALSE, sizeof(Option)), g_array_new(FALSE, FALSE, sizeof(Setting)), 1};
    g_array_set_clear_func(part->options, option_clear);
    g_array_set_clear_func(part->settings, setting_clear);
    const json_t *several = g_str_equal(kind, "learner") ? param_candidates(entry) : NULL;
    if (json_array_size(several) > LIMIT_STEPS)
        return fail(error, ERROR_INVALID, "at most %zu learners can be compared", LIMIT_STEPS);
    for (size_t i = 0; i < MAX(json_array_size(several), 1); i++)
        if (!add_option(recipe, kind, several ? json_array_get(several, i) : entry, error))
            return false;
    recipe->n_candidates *= part->settings->len;
    return true;
}

/* Lists the entries that name a method, within other methods too. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the JSON, which its parser bounds
static void list_entries(json_t *node, json_t *entries)
{
    for (size_t i = 0; i < json_array_size(node); i++)
        list_entries(json_array_get(node, i), entries);
    for (void *at = json_object_iter(node); at; at = json_object_iter_next(node, at))
        list_entries(json_object_iter_value(at), entries);
    if (json_get_text(node, "step") || json_get_text(node, "learner"))
        json_array_append(entries, node);
}

static bool apply_overrides(json_t *source, const json_t *overrides, GError **error)
{
    g_autoptr(json_t) entries = json_array();
    list_entries(source, entries);
    if (json_array_size(entries) > 4 * LIMIT_STEPS)
        return fail(error, ERROR_INVALID, "at most %zu steps are allowed, and %zu methods in all", LIMIT_STEPS,
                    4 * LIMIT_STEPS);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)overrides, key, value) {
        g_auto(GStrv) names = g_strsplit(key, ".", 2);
        bool used = false;
        for (size_t e = 0; g_strv_length(names) == 2 && e < json_array_size(entries); e++) {
            json_t *entry = json_array_get(entries, e);
            if (g_strcmp0(json_get_text(entry, json_get_text(entry, "step") ? "step" : "learner"), names[0]) == 0)
                used = json_object_set(entry, names[1], value) == 0;
        }
        if (!used)
            return fail(error, ERROR_INVALID,
                        "`set` has `%.100s`, which names no step or learner of this recipe; write METHOD.PARAMETER",
                        key);
    }
    return true;
}

/* Where no step says what to make of an image's pixels, it is their mean spectrum, after any masks. */
static void read_pixels_first(json_t *fields)
{
    json_t *given = json_object_get(fields, "steps");
    if (g_strcmp0(json_get_text(fields, "modality"), "image") != 0 || (given && !json_is_array(given)))
        return;
    json_t *steps = given ? json_copy(given) : json_array();
    json_object_set_new(fields, "steps", steps);
    size_t masks = 0;
    while (g_strcmp0(json_get_text(json_array_get(steps, masks), "step"), "mask") == 0)
        masks++;
    const char *next = json_get_text(json_array_get(steps, masks), "step");
    const Method *method = next ? method_find(all_steps, "step", next, NULL) : NULL;
    if (method && method->accepts == LAYOUT_IMAGE)
        return;
    json_array_insert_new(steps, masks, json_pack("{ss}", "step", "mean-spectrum"));
    if (masks == 0)
        json_array_insert_new(steps, 0, json_pack("{ss}", "step", "mask"));
}

static bool add_parts(Recipe *recipe, GError **error)
{
    const json_t *steps = json_object_get(recipe->fields, "steps");
    if (json_array_size(steps) > LIMIT_STEPS)
        return fail(error, ERROR_INVALID, "at most %zu steps are allowed", LIMIT_STEPS);
    recipe->parts = g_new0(Part, json_array_size(steps) + 2);
    recipe->n_hidden = g_str_equal(json_get_text(recipe->fields, "replicates"), "average");
    g_autoptr(json_t) averaging = json_pack("{ss}", "step", "average-replicates");
    if (recipe->n_hidden && !add_part(recipe, "step", averaging, error))
        return false;
    for (size_t s = 0; s < json_array_size(steps); s++)
        if (!add_part(recipe, "step", json_array_get(steps, s), error))
            return false;
    if (recipe->has_learner && !add_part(recipe, "learner", json_object_get(recipe->fields, "learner"), error))
        return false;
    for (size_t p = recipe->n_parts, stride = 1; p-- > 0; stride *= recipe->parts[p].settings->len)
        recipe->parts[p].stride = stride;
    return true;
}

Recipe *recipe_parse(const json_t *source, const json_t *overrides, GError **error)
{
    return recipe_parse_for(NULL, source, overrides, error);
}

Recipe *recipe_parse_for(const char *modality, const json_t *source, const json_t *overrides, GError **error)
{
    g_autoptr(json_t) object =
        json_is_string(source) ? load_named(json_string_value(source), error) : json_deep_copy(source);
    if (!object)
        return NULL;
    if (g_strcmp0(modality, "image") == 0 && g_strcmp0(json_get_text(object, "modality"), "spectrum") == 0)
        json_object_set_new(object, "modality", json_string(modality));
    read_pixels_first(object);
    g_autoptr(Recipe) recipe = g_new0(Recipe, 1);
    recipe->n_candidates = 1;
    recipe->has_learner = true;
    recipe->fields = apply_overrides(object, overrides, error) ? params_resolve(recipe_params, object, error) : NULL;
    if (!recipe->fields || !add_parts(recipe, error))
        return fail_null_within(error, "recipe: ");
    return g_steal_pointer(&recipe);
}

Recipe *recipe_of_steps(const char *modality, json_t *steps, GError **error)
{
    g_autoptr(Recipe) recipe = g_new0(Recipe, 1);
    recipe->n_candidates = 1;
    recipe->fields = json_pack("{ss ss sO}", "modality", modality, "replicates", "average", "steps", steps);
    read_pixels_first(recipe->fields);
    if (!add_parts(recipe, error))
        return NULL;
    return recipe->n_candidates == 1
               ? g_steal_pointer(&recipe)
               : fail_null(error, ERROR_INVALID, "a search needs a learner, so `steps` can have none here");
}

void recipe_free(Recipe *recipe)
{
    if (!recipe)
        return;
    for (size_t p = 0; p < recipe->n_parts; p++) {
        g_array_unref(recipe->parts[p].options);
        g_array_unref(recipe->parts[p].settings);
    }
    json_decref(recipe->fields);
    g_free(recipe->parts);
    g_free(recipe);
}

Setting part_setting(const Part *part, size_t candidate)
{
    return g_array_index(part->settings, Setting, candidate / part->stride % part->settings->len);
}

static json_t *entry_to_json(const char *kind, const Method *method, json_t *params)
{
    json_t *entry = json_pack("{ss}", kind, method->name);
    json_object_update(entry, params);
    return entry;
}

static json_t *part_to_json(const Part *part, const char *kind, size_t candidate)
{
    if (candidate != EVERY_CANDIDATE)
        return entry_to_json(kind, part_setting(part, candidate).method, part_setting(part, candidate).params);
    g_autoptr(json_t) options = json_array();
    for (size_t o = 0; o < part->options->len; o++)
        json_array_append_new(options, entry_to_json(kind, g_array_index(part->options, Option, o).method,
                                                     g_array_index(part->options, Option, o).params));
    return part->options->len > 1 ? json_pack("{sO}", "search", options) : json_incref(json_array_get(options, 0));
}

json_t *recipe_to_json(const Recipe *recipe, size_t candidate)
{
    json_t *steps = json_array();
    for (size_t p = recipe->n_hidden; p + 1 < recipe->n_parts; p++)
        json_array_append_new(steps, part_to_json(&recipe->parts[p], "step", candidate));
    json_t *json = json_copy(recipe->fields);
    json_object_set_new(json, "steps", steps);
    json_object_set_new(json, "learner", part_to_json(&recipe->parts[recipe->n_parts - 1], "learner", candidate));
    return json;
}

json_t *recipe_describe_candidate(const Recipe *recipe, size_t candidate)
{
    json_t *values = json_object();
    for (const Part *part = recipe->parts; part < recipe->parts + recipe->n_parts; part++) {
        Setting setting = part_setting(part, candidate);
        if (part->options->len > 1)
            json_object_set_new(values, "learner", json_string(setting.method->name));
        const char *name = NULL;
        json_t *value = NULL;
        json_object_foreach (g_array_index(part->options, Option, setting.option).params, name, value) {
            g_autofree char *key = g_strconcat(setting.method->name, ".", name, NULL);
            if (param_candidates(value))
                json_object_set(values, key, json_object_get(setting.params, name));
        }
    }
    return values;
}

size_t recipe_count_fixed(const Recipe *recipe)
{
    size_t fixed = 0;
    while (part_setting(&recipe->parts[fixed], 0).method->learns == LEARNS_NOTHING &&
           recipe->parts[fixed].settings->len == 1)
        fixed++;
    return fixed;
}

json_t *recipes_describe(GError **error)
{
    g_auto(GStrv) files = asset_list(RECIPE_FOLDER);
    g_autoptr(json_t) list = json_array();
    for (char **file = files; *file; file++) {
        g_autoptr(json_t) name = json_stringn(*file, strlen(*file) - strlen(".json"));
        g_autoptr(Recipe) recipe = recipe_parse(name, NULL, error);
        if (!recipe)
            return NULL;
        json_array_append_new(list, recipe_to_json(recipe, EVERY_CANDIDATE));
    }
    return g_steal_pointer(&list);
}
