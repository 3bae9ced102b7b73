/* A dataset's labels, and the classes that a request makes of them. */
#pragma once

#include "models/base/sample.h"

/* {label: subjects}, each label in its commonest spelling. */
json_t *labels_count_subjects(const GPtrArray *samples);

/* A list with the labels of each class: the negative one and then the positive, or those in the request's
 * `classes`. `counts` are the dataset's. */
json_t *labels_resolve_classes(json_t *counts, const json_t *request, GError **error);

/* The class that has a label, or -1. */
int labels_class_of(const json_t *classes, const char *label);

/* What a class is called, for g_free. */
char *labels_class_name(const json_t *labels);

/* The labels that labels_class_name joined. */
GStrv labels_of_class(const char *class_name);
