/* What the project adds to jansson. */
#pragma once

#include "models/base/error.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A number, or null where it is undefined or infinite. */
json_t *json_figure(double value);
json_t *json_figures(const double *values, size_t n);
json_t *json_count(size_t count);

/* A string with any broken UTF-8 mended, or null for NULL. */
json_t *json_text(const char *text);

/* Members of an object: NULL, NaN and 0 where they are absent. */
const char *json_get_text(const json_t *object, const char *key);
double json_get_number(const json_t *object, const char *key);
size_t json_get_count(const json_t *object, const char *key);
bool json_get_flag(const json_t *object, const char *key);

/* A list of the texts before the NULL; NULL for NULL. */
json_t *json_texts(char *const *texts);

/* A list of n empty objects. */
json_t *json_objects(size_t n);

/* A list of an object's keys. */
json_t *json_keys(json_t *object);

bool json_lists(const json_t *array, const json_t *value);

/* Adds one to a count in an object. */
void json_increment(json_t *counts, const char *key);

/* Appends a formatted string to an array. */
void json_append_text(json_t *array, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends {"code", "detail"} to an array of flags, unless it is NULL or has that code already. */
void json_append_flag(json_t *flags, const char *code, const char *format, ...) G_GNUC_PRINTF(3, 4);

bool json_has_flag(const json_t *flags, const char *code);

json_t *json_parse(const char *text, size_t length, GError **error);

/* Compact text for g_free: with the 15 digits that people type, or with the 17 that restore every bit. */
char *json_write(const json_t *value);
char *json_write_exact(const json_t *value);
