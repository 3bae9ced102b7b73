#include "models/base/sample.h"

const char *const sample_field_names[N_FIELDS] = {"sample",   "subject",      "label", "visit",
                                                  "specimen", "collected_at", "order", "role"};

const char *const quantity_names[N_QUANTITIES] = {NULL,
                                                  "absorbance",
                                                  "transmittance",
                                                  "percent transmittance",
                                                  "reflectance",
                                                  "single beam",
                                                  "absorbance from transmittance"};
const char *const side_names[N_SIDES] = {"blank", "absorbance"};

Sample *sample_new(void)
{
    Sample *sample = g_new0(Sample, 1);
    sample->covariates = json_object();
    return sample;
}

void sample_free(Sample *sample)
{
    if (!sample)
        return;
    for (size_t f = 0; f < N_FIELDS; f++)
        g_free(sample->fields[f]);
    g_free(sample->upload);
    g_free(sample->file);
    g_free(sample->folder);
    g_clear_pointer(&sample->views, g_array_unref);
    json_decref(sample->covariates);
    layout_unref(sample->layout);
    matrix_free(sample->values);
    g_free(sample);
}

GPtrArray *samples_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)sample_free);
}

bool text_alike(const char *a, const char *b)
{
    if (g_str_is_ascii(a) && g_str_is_ascii(b))
        return g_ascii_strcasecmp(a, b) == 0;
    g_autofree char *folded_a = g_utf8_casefold(a, -1);
    g_autofree char *folded_b = g_utf8_casefold(b, -1);
    return g_str_equal(folded_a, folded_b);
}

bool names_people(const char *field)
{
    return text_alike(field, "sample") || text_alike(field, "subject") || text_alike(field, "specimen") ||
           text_alike(field, "order");
}

const json_t *sample_covariate(const Sample *sample, const char *name)
{
    json_t *value = json_object_get(sample->covariates, name);
    if (value)
        return value;
    const char *key = NULL;
    json_object_foreach (sample->covariates, key, value)
        if (text_alike(key, name))
            return value;
    return NULL;
}

void sample_set_covariate(Sample *sample, const char *name, json_t *value)
{
    const char *key = NULL;
    json_t *member = NULL;
    void *next = NULL;
    json_object_foreach_safe (sample->covariates, next, key, member)
        if (text_alike(key, name) && value)
            name = key;
        else if (text_alike(key, name))
            json_object_del(sample->covariates, key);
    if (value)
        json_object_set_new(sample->covariates, name, value);
}

char *covariate_text(const json_t *value)
{
    return json_is_string(value) ? g_strdup(json_string_value(value))
                                 : g_strdup_printf("%.15g", json_number_value(value));
}

json_t *sample_describe(const Sample *sample)
{
    json_t *description = json_object();
    for (size_t f = 0; f < N_FIELDS; f++)
        if (sample->fields[f])
            json_object_set_new(description, sample_field_names[f], json_text(sample->fields[f]));
    json_object_set(description, "covariates", sample->covariates);
    json_object_set_new(description, "unit", json_string(quantity_names[sample->quantity]));
    return description;
}

Sample *sample_from_description(const json_t *description)
{
    Sample *sample = sample_new();
    for (size_t f = 0; f < N_FIELDS; f++)
        sample->fields[f] = g_strdup(json_get_text(description, sample_field_names[f]));
    json_object_update(sample->covariates, json_object_get(description, "covariates"));
    for (Quantity quantity = 0; quantity < N_QUANTITIES; quantity++)
        if (g_strcmp0(json_get_text(description, "unit"), quantity_names[quantity]) == 0)
            sample->quantity = quantity;
    return sample;
}

bool sample_is_control(const Sample *sample)
{
    return sample->fields[FIELD_ROLE] && text_alike(sample->fields[FIELD_ROLE], "qc");
}

static char *specimen_key(const Sample *sample)
{
    const char *kind = sample_is_control(sample) ? "control" : "sample";
    if (sample->fields[FIELD_SPECIMEN])
        return g_strconcat(kind, " specimen ", sample->fields[FIELD_SPECIMEN], NULL);
    if (sample_is_control(sample))
        return g_strconcat("control run ", sample_name(sample), NULL);
    const char *subject = sample_subject(sample);
    const char *visit = sample->fields[FIELD_VISIT];
    const char *date = sample->fields[FIELD_COLLECTED_AT];
    return g_strdup_printf("%s %zu %s%s %.10s", kind, strlen(subject), subject, visit ? visit : "",
                           !visit && date ? date : "");
}

/* A specimen that is being gathered, with what its replicates have said so far. */
typedef struct {
    GPtrArray *replicates;
    const char *visit, *label;
} Gathering;

static bool add_replicate(Gathering *gathering, Sample *sample, GError **error)
{
    const Sample *first = gathering->replicates->len ? gathering->replicates->pdata[0] : sample;
    const char *visit = sample->fields[FIELD_VISIT];
    const char *label = sample->fields[FIELD_LABEL];
    if (!g_str_equal(sample_subject(first), sample_subject(sample)))
        return fail(error, ERROR_INVALID,
                    "samples %s and %s share the specimen %s but belong to the subjects %s and %s; "
                    "give each specimen one subject",
                    sample_name(first), sample_name(sample), sample->fields[FIELD_SPECIMEN], sample_subject(first),
                    sample_subject(sample));
    if (!first->fields[FIELD_SUBJECT] != !sample->fields[FIELD_SUBJECT])
        return fail(error, ERROR_INVALID,
                    "of the samples %s and %s, one has the subject %s and one has that id but no "
                    "subject; give it one",
                    sample_name(first), sample_name(sample), sample_subject(sample));
    if (visit && gathering->visit && !g_str_equal(visit, gathering->visit))
        return fail(error, ERROR_INVALID,
                    "the specimen %s appears under the visits %s and %s; give each specimen an id of its own",
                    sample->fields[FIELD_SPECIMEN], gathering->visit, visit);
    if (label && gathering->label && !text_alike(label, gathering->label))
        return fail(error, ERROR_INVALID,
                    "replicates of subject %s have different labels: sample %s is \"%s\", but an earlier one is "
                    "\"%s\"; correct the label, or tell them apart with a `visit` or `specimen` column",
                    sample_subject(sample), sample_name(sample), label, gathering->label);
    gathering->visit = visit ? visit : gathering->visit;
    gathering->label = label ? label : gathering->label;
    g_ptr_array_add(gathering->replicates, sample);
    return true;
}

GPtrArray *specimens_group(const GPtrArray *samples, GError **error)
{
    g_autoptr(GPtrArray) specimens = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; i < samples->len; i++) {
        g_autofree char *key = specimen_key(samples->pdata[i]);
        Gathering *gathering = g_hash_table_lookup(by_key, key);
        if (!gathering) {
            gathering = g_memdup2(&(Gathering){.replicates = g_ptr_array_new()}, sizeof(Gathering));
            g_ptr_array_add(specimens, gathering->replicates);
            g_hash_table_insert(by_key, g_steal_pointer(&key), gathering);
        }
        if (!add_replicate(gathering, samples->pdata[i], error))
            return NULL;
    }
    return g_steal_pointer(&specimens);
}

const char *specimen_field(const GPtrArray *specimen, SampleField field)
{
    for (size_t i = 0; i < specimen->len; i++) {
        const Sample *sample = specimen->pdata[i];
        if (sample->fields[field])
            return sample->fields[field];
    }
    return NULL;
}

const json_t *specimen_covariate(const GPtrArray *specimen, const char *name)
{
    for (size_t i = 0; i < specimen->len; i++) {
        const json_t *value = sample_covariate(specimen->pdata[i], name);
        if (value)
            return value;
    }
    return NULL;
}

json_t *specimen_value(const GPtrArray *specimen, const char *name)
{
    for (SampleField field = 0; field < N_FIELDS; field++)
        if (g_ascii_strcasecmp(name, sample_field_names[field]) == 0)
            return json_string(specimen_field(specimen, field));
    return json_incref((json_t *)specimen_covariate(specimen, name));
}

json_t *specimen_sample_names(const GPtrArray *specimen)
{
    json_t *names = json_array();
    for (size_t i = 0; i < specimen->len; i++)
        json_array_append_new(names, json_text(sample_name(specimen->pdata[i])));
    return names;
}
