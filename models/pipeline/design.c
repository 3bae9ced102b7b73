#include "models/pipeline/design.h"

#include "models/stats/splits.h"

enum { LEFT_OUT = -1 };

static GHashTable *text_table_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

/* Numbers texts in order of first appearance. Takes the text. */
static size_t number_of(GHashTable *numbers, char *text)
{
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, text));
    number = number ? number : g_hash_table_size(numbers) + 1;
    g_hash_table_insert(numbers, text, GSIZE_TO_POINTER(number));
    return number - 1;
}

static void increment(json_t *counts, const char *key)
{
    json_object_set_new(counts, key, json_count(json_get_count(counts, key) + 1));
}

static const char *commonest(json_t *counts)
{
    const char *best = NULL;
    const char *key = NULL;
    json_t *count = NULL;
    json_object_foreach (counts, key, count)
        if (!best || json_get_count(counts, key) > json_get_count(counts, best))
            best = key;
    return best;
}

json_t *labels_count_subjects(const GPtrArray *samples)
{
    g_autoptr(json_t) seen = json_object(); /* folded label -> its spellings and its subjects */
    for (size_t i = 0; i < samples->len; i++) {
        const Sample *sample = samples->pdata[i];
        if (!sample->fields[FIELD_LABEL])
            continue;
        g_autofree char *folded = g_utf8_casefold(sample->fields[FIELD_LABEL], -1);
        if (!json_object_get(seen, folded))
            json_object_set_new(seen, folded, json_pack("[{} {}]"));
        increment(json_array_get(json_object_get(seen, folded), 0), sample->fields[FIELD_LABEL]);
        increment(json_array_get(json_object_get(seen, folded), 1), sample_subject(sample));
    }
    json_t *counts = json_object();
    const char *folded = NULL;
    json_t *label = NULL;
    json_object_foreach (seen, folded, label)
        json_object_set_new(counts, commonest(json_array_get(label, 0)),
                            json_count(json_object_size(json_array_get(label, 1))));
    return counts;
}

char *covariate_text(const json_t *value)
{
    return json_is_string(value) ? g_strdup(json_string_value(value))
                                 : g_strdup_printf("%.15g", json_number_value(value));
}

static bool lists_label(const json_t *labels, const char *label)
{
    for (size_t i = 0; label && i < json_array_size(labels); i++)
        if (text_alike(json_string_value(json_array_get(labels, i)), label))
            return true;
    return false;
}

static char *join(const json_t *texts, const char *separator)
{
    GString *joined = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(texts); i++)
        g_string_append_printf(joined, "%s%s", i ? separator : "", json_string_value(json_array_get(texts, i)));
    return g_string_free(joined, FALSE);
}

static bool check_labels(const json_t *labels, const char *field, const json_t *present, const json_t *others,
                         GError **error)
{
    if (json_array_size(labels) == 0)
        return fail(error, ERROR_INVALID, "`%s` needs at least one label", field);
    for (size_t i = 0; i < json_array_size(labels); i++) {
        const char *label = json_string_value(json_array_get(labels, i));
        g_autofree char *listed = join(present, ", ");
        if (!lists_label(present, label))
            return fail(error, ERROR_INVALID, "`%s` names the label \"%s\", but the dataset's labels are: %.500s",
                        field, label, *listed ? listed : "none");
        if (lists_label(others, label))
            return fail(error, ERROR_INVALID, "the label \"%s\" is both `positive` and `negative`", label);
    }
    return true;
}

/* The labels of the negative class and those of the positive one. */
static json_t *resolve_classes(json_t *counts, const json_t *request, GError **error)
{
    g_autoptr(json_t) present = json_keys(counts);
    json_t *positive = json_object_get(request, "positive");
    json_t *negative = json_object_get(request, "negative");
    if (!check_labels(positive, "positive", present, NULL, error) ||
        (negative && !check_labels(negative, "negative", present, positive, error)))
        return NULL;
    if (negative)
        return json_pack("[OO]", negative, positive);
    g_autoptr(json_t) others = json_array();
    for (size_t i = 0; i < json_array_size(present); i++)
        if (!lists_label(positive, json_string_value(json_array_get(present, i))))
            json_array_append(others, json_array_get(present, i));
    g_autofree char *listed = join(json_array_size(others) ? others : present, ", ");
    if (json_array_size(others) == 0)
        return fail_null(error, ERROR_INVALID, "the dataset has only one class (%.500s); two are needed", listed);
    if (json_array_size(others) > 1)
        return fail_null(error, ERROR_INVALID, "give `negative`: the other labels are %.500s", listed);
    return json_pack("[OO]", others, positive);
}

/* By date where both have one, else by number where the visits differ in that alone, as V2 and V10 do.
 * Otherwise the order of the upload stands. */
static bool visited_earlier(const GPtrArray *specimen, const GPtrArray *other)
{
    const char *date = specimen_field(specimen, FIELD_COLLECTED_AT);
    const char *other_date = specimen_field(other, FIELD_COLLECTED_AT);
    if (date && other_date && !g_str_equal(date, other_date))
        return strcmp(date, other_date) < 0;
    const char *visit = specimen_field(specimen, FIELD_VISIT);
    const char *other_visit = specimen_field(other, FIELD_VISIT);
    if (!visit || !other_visit)
        return false;
    size_t stem = strcspn(visit, "0123456789");
    return stem == strcspn(other_visit, "0123456789") && g_ascii_strncasecmp(visit, other_visit, stem) == 0 &&
           strverscmp(visit + stem, other_visit + stem) < 0;
}

static bool is_labelled_subject(const GPtrArray *specimen)
{
    const char *role = specimen_field(specimen, FIELD_ROLE);
    return specimen_field(specimen, FIELD_LABEL) && !(role && text_alike(role, "qc"));
}

/* Without a `visit`, the day of collection tells a subject's visits apart. */
static bool same_visit(const GPtrArray *specimen, const GPtrArray *other)
{
    const char *visit = specimen_field(specimen, FIELD_VISIT);
    const char *date = specimen_field(specimen, FIELD_COLLECTED_AT);
    const char *other_date = specimen_field(other, FIELD_COLLECTED_AT);
    return g_strcmp0(visit, specimen_field(other, FIELD_VISIT)) == 0 &&
           (visit || !date || !other_date || strncmp(date, other_date, strlen("2000-01-01")) == 0);
}

/* The class of each specimen, or LEFT_OUT. */
static int *assign_classes(const GPtrArray *specimens, const json_t *classes, bool first_visits)
{
    g_autoptr(GHashTable) first = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < specimens->len; i++) {
        GPtrArray *specimen = specimens->pdata[i];
        const GPtrArray *earlier = g_hash_table_lookup(first, specimen_subject(specimen));
        if (is_labelled_subject(specimen) && (!earlier || visited_earlier(specimen, earlier)))
            g_hash_table_insert(first, (char *)specimen_subject(specimen), specimen);
    }
    int *assigned = g_new(int, specimens->len);
    for (size_t i = 0; i < specimens->len; i++) {
        const GPtrArray *specimen = specimens->pdata[i];
        assigned[i] = LEFT_OUT;
        if (!is_labelled_subject(specimen) ||
            (first_visits && !same_visit(specimen, g_hash_table_lookup(first, specimen_subject(specimen)))))
            continue;
        for (size_t c = 0; c < json_array_size(classes); c++)
            if (lists_label(json_array_get(classes, c), specimen_field(specimen, FIELD_LABEL)))
                assigned[i] = (int)c;
    }
    return assigned;
}

static void attach_rows(Cohort *cohort, size_t index)
{
    const GPtrArray *specimen = cohort->members[index].specimen;
    cohort->members[index].rows = ((const Sample *)specimen->pdata[0])->values;
    if (specimen->len == 1 || !cohort->members[index].rows)
        return;
    Matrix *rows = matrix_new(specimen->len, cohort->layout->width);
    for (size_t r = 0; r < specimen->len; r++)
        memcpy(matrix_row(rows, r), ((const Sample *)specimen->pdata[r])->values->data, rows->cols * sizeof(double));
    cohort_give_rows(cohort, index, rows);
}

static Cohort *gather_cohort(const Batch *dataset, const GPtrArray *specimens, const int *assigned, GError **error)
{
    g_autoptr(Cohort) cohort = cohort_new(dataset->layout, specimens->len);
    g_autoptr(GHashTable) subjects = text_table_new(NULL);
    cohort->n = 0;
    for (size_t i = 0; i < specimens->len; i++) {
        const GPtrArray *specimen = specimens->pdata[i];
        if (assigned[i] == LEFT_OUT)
            continue;
        if (!dataset->independent && !specimen_field(specimen, FIELD_SUBJECT))
            return fail_null(
                error, ERROR_INVALID,
                "sample %s names no subject, and hidden replicates would inflate every figure; upload the "
                "dataset with a `subject` column, or with independent=true if each sample is another person",
                sample_name(specimen->pdata[0]));
        size_t subject = number_of(subjects, g_strdup(specimen_subject(specimen)));
        cohort->members[cohort->n] = (Member){specimen, subject, subject, assigned[i], NULL};
        attach_rows(cohort, cohort->n++);
    }
    return g_steal_pointer(&cohort);
}

static bool assign_groups(Cohort *cohort, const char *covariate, GError **error)
{
    g_autoptr(GHashTable) groups = text_table_new(NULL);
    g_autofree size_t *of_subject = g_new0(size_t, cohort->n); /* plus one */
    for (Member *member = cohort->members; member < cohort->members + cohort->n; member++)
        for (size_t r = 0; r < member->specimen->len; r++) {
            const Sample *sample = member->specimen->pdata[r];
            const json_t *value = sample_covariate(sample, covariate);
            if (!value)
                return fail(error, ERROR_INVALID, "`group_by` names the covariate `%s`, which sample %s lacks",
                            covariate, sample_name(sample));
            g_autofree char *text = covariate_text(value);
            member->group = number_of(groups, g_utf8_casefold(text, -1));
            if (of_subject[member->subject] && of_subject[member->subject] != member->group + 1)
                return fail(error, ERROR_INVALID, "subject %s has more than one `%s`, so `group_by` would split it",
                            sample_subject(sample), covariate);
            of_subject[member->subject] = member->group + 1;
        }
    return true;
}

static json_t *summarise(const Design *design, json_t *counts, const json_t *classes)
{
    json_t *left_out = json_object();
    const char *label = NULL;
    json_t *count = NULL;
    json_object_foreach (counts, label, count)
        if (!lists_label(json_array_get(classes, 0), label) && !lists_label(json_array_get(classes, 1), label))
            json_object_set(left_out, label, count);
    const Cohort *cohort = design->cohort;
    return json_pack("{so so s{so so} so so}", "n_subjects", json_count(cohort_count_subjects(cohort, -1, NULL)),
                     "n_specimens", json_count(cohort->n), "classes", design->classes[1],
                     json_count(cohort_count_subjects(cohort, 1, NULL)), design->classes[0],
                     json_count(cohort_count_subjects(cohort, 0, NULL)), "labels_left_out", left_out,
                     "specimens_left_out", json_count(design->specimens->len - cohort->n));
}

Design *design_new(const Batch *dataset, const json_t *request, const char *group_by, GError **error)
{
    g_autoptr(Design) design = g_new0(Design, 1);
    g_autoptr(json_t) counts = labels_count_subjects(dataset->samples);
    g_autoptr(json_t) classes = resolve_classes(counts, request, error);
    design->specimens = classes ? specimens_group(dataset->samples, error) : NULL;
    if (!design->specimens)
        return NULL;
    g_autofree int *assigned =
        assign_classes(design->specimens, classes, g_str_equal(json_get_text(request, "visits"), "first"));
    design->cohort = gather_cohort(dataset, design->specimens, assigned, error);
    if (!design->cohort)
        return NULL;
    if (group_by && !g_str_equal(group_by, "subject") && !assign_groups(design->cohort, group_by, error))
        return NULL;
    for (size_t c = 0; c < 2; c++)
        design->classes[c] = join(json_array_get(classes, c), " or ");
    design->summary = summarise(design, counts, classes);
    return g_steal_pointer(&design);
}

void design_free(Design *design)
{
    if (!design)
        return;
    cohort_free(design->cohort);
    g_clear_pointer(&design->specimens, g_ptr_array_unref);
    g_free(design->classes[0]);
    g_free(design->classes[1]);
    json_decref(design->summary);
    g_free(design);
}
