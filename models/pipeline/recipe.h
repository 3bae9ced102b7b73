/* A recipe: steps and a learner with their parameters, any of which may be searched. */
#pragma once

#include "models/base/method.h"

/* A method as the recipe writes it. A part has one, unless it is a search among learners. */
typedef struct {
    const Method *method;
    json_t *params; /* with the defaults filled in */
} Option;

/* One combination of an option's searched values. */
typedef struct {
    const Method *method;
    json_t *params;
    size_t option;
} Setting;

typedef struct {
    GArray *options, *settings;
    size_t stride; /* candidates that pass before its setting changes */
} Part;

/* A candidate is a number that picks one setting of each part. */
typedef struct {
    json_t *fields; /* name, summary, modality, replicates and validation */
    size_t n_parts;
    Part *parts;
    bool has_learner; /* as its last part */
    size_t n_hidden;  /* leading parts that `replicates` put there */
    size_t n_candidates;
} Recipe;

/* From a recipe's name or object. `overrides`, if given, maps "method.parameter" to a value. */
Recipe *recipe_parse(const json_t *source, const json_t *overrides, GError **error);

/* The same for a dataset of that modality: a recipe for spectra serves images too, by their mean spectra. */
Recipe *recipe_parse_for(const char *modality, const json_t *source, const json_t *overrides, GError **error);
/* Steps alone, after the averaging of replicates, and without searches. */
Recipe *recipe_of_steps(const char *modality, json_t *steps, GError **error);

void recipe_free(Recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipe, recipe_free)

Setting part_setting(const Part *part, size_t candidate);

static inline const Part *recipe_learner(const Recipe *recipe)
{
    return &recipe->parts[recipe->n_parts - 1];
}

#define EVERY_CANDIDATE SIZE_MAX

/* The recipe in full, with one candidate's values or with its searches. */
json_t *recipe_to_json(const Recipe *recipe, size_t candidate);

/* {"method.parameter": value} for the searched parameters. */
json_t *recipe_describe_candidate(const Recipe *recipe, size_t candidate);

/* How many leading parts neither learn nor are searched, and so can run once, before the folds. */
size_t recipe_count_fixed(const Recipe *recipe);

/* The named recipes, in full. */
json_t *recipes_describe(GError **error);
