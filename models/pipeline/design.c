#include "models/pipeline/design.h"

#include "models/pipeline/labels.h"
#include "models/pipeline/screening.h"
#include "models/stats/splits.h"

#include <math.h>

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

bool specimen_precedes(const GPtrArray *specimen, const GPtrArray *other)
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

static bool is_labelled_subject(const GPtrArray *specimen, const char *target)
{
    return (target ? specimen_covariate(specimen, target) != NULL : specimen_field(specimen, FIELD_LABEL) != NULL) &&
           !sample_is_control(specimen->pdata[0]);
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
static int *assign_classes(const Design *design, const json_t *classes, const json_t *request)
{
    const char *target = json_get_text(request, "target");
    bool first_visits = g_strcmp0(json_get_text(request, "visits"), "all") != 0;
    const GPtrArray *specimens = design->specimens;
    g_autoptr(GHashTable) first = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < specimens->len; i++) {
        GPtrArray *specimen = specimens->pdata[i];
        const GPtrArray *earlier = g_hash_table_lookup(first, specimen_subject(specimen));
        if (is_labelled_subject(specimen, target) && (!earlier || specimen_precedes(specimen, earlier)))
            g_hash_table_insert(first, (char *)specimen_subject(specimen), specimen);
    }
    int *assigned = g_new0(int, specimens->len);
    size_t later = 0;
    for (size_t i = 0; i < specimens->len; i++) {
        const GPtrArray *specimen = specimens->pdata[i];
        bool labelled = is_labelled_subject(specimen, target);
        bool is_later =
            labelled && first_visits && !same_visit(specimen, g_hash_table_lookup(first, specimen_subject(specimen)));
        assigned[i] = !labelled || is_later ? LEFT_OUT
                      : target              ? 0
                                            : labels_class_of(classes, specimen_field(specimen, FIELD_LABEL));
        later += is_later;
    }
    if (later > 0)
        json_append_text(design->warnings,
                         "%zu specimens come after their subject's first labelled visit, and were left out; "
                         "`findings.samples` shows which took part, and `\"visits\": \"all\"` uses every visit",
                         later);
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

static Cohort *gather_cohort(const Batch *dataset, const GPtrArray *specimens, const int *assigned, bool needs_subjects,
                             GError **error)
{
    g_autoptr(Cohort) cohort = cohort_new(dataset->layout, specimens->len);
    g_autoptr(GHashTable) subjects = text_table_new(NULL);
    cohort->n = 0;
    for (size_t i = 0; i < specimens->len; i++) {
        const GPtrArray *specimen = specimens->pdata[i];
        if (assigned[i] == LEFT_OUT)
            continue;
        if (needs_subjects && !dataset->independent && !specimen_field(specimen, FIELD_SUBJECT))
            return fail_null(
                error, ERROR_INVALID,
                "sample %s names no subject, and hidden replicates would inflate every figure; upload the "
                "dataset with a `subject` column, or with independent=true if each sample is another person",
                sample_name(specimen->pdata[0]));
        size_t subject = number_of(subjects, g_strdup(specimen_subject(specimen)));
        cohort->members[cohort->n] = (Member){specimen, subject, subject, assigned[i], NULL, 0};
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
                return fail(error, ERROR_INVALID,
                            "`group_by` names `%s`, which is not among the covariates of sample %s", covariate,
                            sample_name(sample));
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
        if (labels_class_of(classes, label) == LEFT_OUT)
            json_object_set(left_out, label, count);
    const Cohort *cohort = design->cohort;
    json_t *sizes = json_object();
    for (int c = 0; c < (int)cohort->n_classes; c++)
        json_object_set_new(sizes, design->classes[c], json_count(cohort_count_subjects(cohort, c, NULL)));
    return json_pack("{so so so so so}", "n_subjects", json_count(cohort_count_subjects(cohort, -1, NULL)),
                     "n_specimens", json_count(cohort->n), "classes", sizes, "labels_left_out", left_out,
                     "specimens_left_out", json_count(design->specimens->len - cohort->n));
}

/* A design with the specimens that are left once the request's exclusions are gone. */
static Design *design_start(const Batch *dataset, const json_t *request, GError **error)
{
    const json_t *excluded = json_object_get(request, "exclude");
    g_autoptr(json_t) found = json_object();
    for (size_t i = 0; i < json_array_size(excluded); i++)
        json_object_set_new(found, json_string_value(json_array_get(excluded, i)), json_false());
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (size_t i = 0; i < dataset->samples->len; i++) {
        Sample *sample = dataset->samples->pdata[i];
        const char *name = json_object_get(found, sample_name(sample)) ? sample_name(sample) : sample_subject(sample);
        if (json_object_get(found, name))
            json_object_set_new(found, name, json_true());
        else
            g_ptr_array_add(kept, sample);
    }
    const char *name = NULL;
    json_t *matched = NULL;
    json_object_foreach (found, name, matched)
        if (json_is_false(matched))
            return fail_null(error, ERROR_INVALID,
                             "`exclude` names \"%s\", which is no sample or subject of the dataset", name);
    g_autoptr(Design) design = g_new0(Design, 1);
    design->warnings = json_array();
    design->excluded = json_incref((json_t *)excluded);
    design->specimens = specimens_group(kept, error);
    return design->specimens ? g_steal_pointer(&design) : NULL;
}

static bool read_targets(Cohort *cohort, const char *target, GError **error)
{
    bool varies = false;
    for (Member *member = cohort->members; member < cohort->members + cohort->n; member++) {
        const json_t *value = specimen_covariate(member->specimen, target);
        member->target = json_number_value(value);
        for (size_t r = 0; r < member->specimen->len; r++) {
            const json_t *own = sample_covariate(member->specimen->pdata[r], target);
            if (own &&
                !(json_is_number(own) && json_number_value(own) == member->target && fabs(member->target) < 1e30))
                return fail(
                    error, ERROR_INVALID, "the `target` of sample %s %s", sample_name(member->specimen->pdata[r]),
                    json_is_number(own) && json_is_number(value) ? "differs from its replicates', or is too large"
                                                                 : "is not a number; leave unknown values empty");
        }
        varies |= member->target != cohort->members[0].target;
    }
    if (cohort->n == 0)
        return fail(
            error, ERROR_INVALID,
            "`target` names `%s`, which is no covariate of any sample; a panel's column becomes one by `covariates`",
            target);
    return varies || fail(error, ERROR_INVALID, "the `target` is the same for everyone");
}

/* A regression has one class, which is named after its target. */
static json_t *resolve_classes(json_t *counts, const json_t *request, GError **error)
{
    json_t *target = json_object_get(request, "target");
    if (target && (json_object_get(request, "positive") || json_object_get(request, "negative") ||
                   json_object_get(request, "classes")))
        return fail_null(error, ERROR_INVALID, "give `target` for a regression, or labels for classes, but not both");
    return target ? json_pack("[[O]]", target) : labels_resolve_classes(counts, request, error);
}

Design *design_new(const Batch *dataset, const json_t *request, const char *group_by, GError **error)
{
    const char *target = json_get_text(request, "target");
    g_autoptr(json_t) counts = target ? json_object() : labels_count_subjects(dataset->samples);
    g_autoptr(json_t) classes = resolve_classes(counts, request, error);
    g_autoptr(Design) design = classes ? design_start(dataset, request, error) : NULL;
    if (!design)
        return NULL;
    g_autofree int *assigned = assign_classes(design, classes, request);
    design->cohort = gather_cohort(dataset, design->specimens, assigned, true, error);
    if (!design->cohort || !screen_missing(design->cohort, error) ||
        (target && !read_targets(design->cohort, target, error)) ||
        (group_by && !g_str_equal(group_by, "subject") && !assign_groups(design->cohort, group_by, error)))
        return NULL;
    size_t copies = screen_duplicates(design->cohort).n;
    if (copies > 0)
        json_append_text(
            design->warnings,
            "%zu samples are duplicates that repeat another subject's values exactly; such subjects are held out "
            "together, but the intervals still count them apart",
            copies);
    design->cohort->n_classes = json_array_size(classes);
    design->classes = g_new0(char *, json_array_size(classes) + 1);
    for (size_t c = 0; c < json_array_size(classes); c++)
        design->classes[c] = labels_class_name(json_array_get(classes, c));
    design->summary = summarise(design, counts, classes);
    return g_steal_pointer(&design);
}

Design *design_of_specimens(const Batch *dataset, const json_t *request, GError **error)
{
    g_autoptr(Design) design = design_start(dataset, request, error);
    if (!design)
        return NULL;
    g_autofree int *assigned = g_new0(int, design->specimens->len);
    for (size_t i = 0; i < design->specimens->len; i++)
        assigned[i] = sample_is_control(((GPtrArray *)design->specimens->pdata[i])->pdata[0]) ? LEFT_OUT : 0;
    design->cohort = gather_cohort(dataset, design->specimens, assigned, false, error);
    if (!design->cohort)
        return NULL;
    return design->cohort->n > 0 ? g_steal_pointer(&design) : fail_null(error, ERROR_INVALID, "no sample is left");
}

Design *design_of_everyone(const Batch *dataset, const json_t *request, GError **error)
{
    g_autoptr(Design) design = design_of_specimens(dataset, request, error);
    return design && screen_missing(design->cohort, error) ? g_steal_pointer(&design) : NULL;
}

void design_free(Design *design)
{
    if (!design)
        return;
    cohort_free(design->cohort);
    g_clear_pointer(&design->specimens, g_ptr_array_unref);
    g_strfreev(design->classes);
    json_decref(design->summary);
    json_decref(design->excluded);
    json_decref(design->warnings);
    g_free(design);
}

bool classes_overlap(const char *first, const char *second)
{
    g_auto(GStrv) firsts = labels_of_class(first);
    g_auto(GStrv) seconds = labels_of_class(second);
    for (char **a = firsts; *a; a++)
        for (char **b = seconds; *b; b++)
            if (text_alike(*a, *b))
                return true;
    return false;
}
