#include "models/pipeline/artifact.h"

#include "models/pipeline/domain.h"
#include "models/pipeline/explanation.h"

#include <math.h>

#define FORMAT_NAME "assayd-model"
#define FORMAT_VERSION "1"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN); /* as safetensors is */

static const char *const about_keys[] = {"recipe", "layout", "classes", "declared", "merit", "decision", "domain"};

static const char *const array_names[N_MODEL_ARRAYS] = {
    [INPUT_SUBSPACE] = "domain.input",     [REPLICATE_SUBSPACE] = "domain.replicates",
    [LEARNER_SUBSPACE] = "domain.learner", [TRAINING_MARKS] = "domain.marks",
    [USUALLY_MISSING] = "usually_missing", [BASELINE] = "baseline",
};

static char *tensor_name(size_t stage, const Method *method, size_t array)
{
    return g_strdup_printf("%02zu.%s.%s", stage, method->name, method->arrays[array].name);
}

static void add_tensor(json_t *header, GString *data, const char *name, const Matrix *matrix)
{
    size_t start = data->len;
    g_string_append_len(data, (const char *)matrix->data, (gssize)matrix_bytes(matrix));
    json_object_set_new(header, name,
                        json_pack("{ss s[oo] s[oo]}", "dtype", "F64", "shape", json_count(matrix->rows),
                                  json_count(matrix->cols), "data_offsets", json_count(start), json_count(data->len)));
}

static json_t *write_metadata(const Model *model, json_t *envelope)
{
    json_t *metadata = envelope ? json_copy(envelope) : json_object();
    json_object_update_new(metadata, json_pack("{ss ss}", "format", FORMAT_NAME, "format_version", FORMAT_VERSION));
    for (size_t k = 0; k < G_N_ELEMENTS(about_keys); k++) {
        const json_t *value = json_object_get(model->about, about_keys[k]);
        g_autofree char *text = value ? json_write_exact(value) : NULL;
        json_object_set_new(metadata, about_keys[k], json_string(text));
    }
    return metadata;
}

GBytes *artifact_write(const Model *model, json_t *envelope)
{
    g_autoptr(json_t) header = json_pack("{so}", "__metadata__", write_metadata(model, envelope));
    GString *file = g_string_new(NULL);
    for (size_t s = 0; s < model->stages->len; s++) {
        const Stage *stage = model->stages->pdata[s];
        for (size_t a = 0; a < MOST_ARRAYS && stage->state[a]; a++) {
            g_autofree char *name = tensor_name(s, stage->method, a);
            add_tensor(header, file, name, stage->state[a]);
        }
    }
    Calibration calibration = model->calibration;
    g_autoptr(Matrix) curve = matrix_from((double[]){calibration.intercept, calibration.slope, calibration.knee}, 1, 3);
    add_tensor(header, file, "calibration", curve);
    for (size_t a = 0; a < N_MODEL_ARRAYS; a++)
        if (model->arrays[a])
            add_tensor(header, file, array_names[a], model->arrays[a]);

    g_autofree char *text = json_write(header);
    guint64 length = (strlen(text) + 7) / 8 * 8; /* spaces pad it, so that the tensors are aligned */
    g_string_prepend_len(file, "       ", (gssize)(length - strlen(text)));
    g_string_prepend(file, text);
    g_string_prepend_len(file, (const char *)&length, sizeof length);
    return g_string_free_to_bytes(file);
}

typedef struct {
    const json_t *header;
    const char *data;
    size_t size;
} Tensors;

static size_t count_at(const json_t *entry, const char *key, size_t index)
{
    return (size_t)json_integer_value(json_array_get(json_object_get(entry, key), index));
}

/* NULL where the tensor is absent, does not lie within the file, or holds anything but finite numbers. */
static Matrix *read_tensor(Tensors tensors, const char *name)
{
    const json_t *entry = json_object_get(tensors.header, name);
    size_t rows = count_at(entry, "shape", 0);
    size_t cols = count_at(entry, "shape", 1);
    size_t start = count_at(entry, "data_offsets", 0);
    size_t end = count_at(entry, "data_offsets", 1);
    if (g_strcmp0(json_get_text(entry, "dtype"), "F64") != 0 || start > end || end > tensors.size || rows == 0 ||
        cols == 0 || rows > (end - start) / sizeof(double) / cols || rows * cols * sizeof(double) != end - start)
        return NULL;
    g_autoptr(Matrix) matrix = matrix_from(tensors.data + start, rows, cols);
    for (size_t i = 0; i < rows * cols; i++)
        if (!isfinite(matrix->data[i]))
            return NULL;
    return g_steal_pointer(&matrix);
}

static json_t *read_about(const json_t *metadata, GError **error)
{
    const char *version = json_get_text(metadata, "format_version");
    if (g_strcmp0(json_get_text(metadata, "format"), FORMAT_NAME) != 0 || !version)
        return fail_null(error, ERROR_INVALID, "it is not an assayd model");
    if (!g_str_equal(version, FORMAT_VERSION))
        return fail_null(error, ERROR_INVALID, "its format version is %.20s; this release reads " FORMAT_VERSION,
                         version);
    g_autoptr(json_t) about = json_object();
    for (size_t k = 0; k < G_N_ELEMENTS(about_keys); k++) {
        const char *text = json_get_text(metadata, about_keys[k]);
        if (text && json_object_set_new(about, about_keys[k], json_parse(text, strlen(text), NULL)) != 0)
            return fail_null(error, ERROR_INVALID, "its `%s` is broken", about_keys[k]);
    }
    bool sound = json_unpack(about, "{s[s] s{} s{} s{} s{}}", "classes", &(const char *){0}, "declared", "merit",
                             "recipe", "layout") == 0;
    const json_t *classes = json_object_get(about, "classes");
    for (size_t c = 0; c < json_array_size(classes); c++)
        sound &= json_is_string(json_array_get(classes, c));
    g_autoptr(json_t) declared =
        sound ? params_resolve(declaration_params, json_object_get(about, "declared"), NULL) : NULL;
    if (!declared)
        return fail_null(error, ERROR_INVALID,
                         "its classes, declarations, merit, recipe or layout are missing or have the wrong form");
    return g_steal_pointer(&about);
}

static GPtrArray *read_stages(const json_t *about, Tensors tensors, GError **error)
{
    g_autoptr(Recipe) recipe = recipe_parse(json_object_get(about, "recipe"), NULL, error);
    g_autoptr(Layout) layout = recipe ? layout_from_json(json_object_get(about, "layout"), error) : NULL;
    if (!layout)
        return NULL;
    g_autoptr(GPtrArray) stages = chain_new();
    const Layout *in = layout;
    for (size_t p = 0; p < recipe->n_parts; p++) {
        const Method *method = part_setting(&recipe->parts[p], 0).method;
        Stage *stage = stage_new(method, part_setting(&recipe->parts[p], 0).params, in,
                                 json_array_size(json_object_get(about, "classes")), error);
        if (!stage)
            return NULL;
        g_ptr_array_add(stages, stage);
        for (size_t a = 0; a < MOST_ARRAYS && method->arrays[a].name; a++) {
            g_autofree char *name = tensor_name(p, method, a);
            stage->state[a] = read_tensor(tensors, name);
        }
        if (!stage_prepare(stage, error))
            return NULL;
        in = stage->out;
    }
    return g_steal_pointer(&stages);
}

static Model *read_model(GBytes *artifact, json_t **envelope, GError **error)
{
    size_t size = 0;
    const char *file = g_bytes_get_data(artifact, &size);
    guint64 length = G_MAXUINT64;
    if (size >= sizeof length)
        memcpy(&length, file, sizeof length);
    if (size < sizeof length || length > size - sizeof length)
        return fail_null(error, ERROR_INVALID, "it is cut short");
    g_autoptr(json_t) header = json_parse(file + sizeof length, length, error);
    g_autoptr(json_t) about = header ? read_about(json_object_get(header, "__metadata__"), error) : NULL;
    if (!about)
        return NULL;
    Tensors tensors = {header, file + sizeof length + length, size - sizeof length - length};
    g_autoptr(Matrix) curve = read_tensor(tensors, "calibration");
    if (!curve || curve->rows * curve->cols != 3 || curve->data[1] <= 0 || curve->data[2] <= 0)
        return fail_null(error, ERROR_INVALID, "its calibration is missing or broken");
    GPtrArray *stages = read_stages(about, tensors, error);
    if (!stages)
        return NULL;
    double threshold = json_get_number(json_object_get(json_object_get(about, "decision"), "threshold"), "probability");
    double prevalence = json_get_number(json_object_get(about, "decision"), "prevalence");
    if (threshold < 0 || threshold > 1.001 || prevalence <= 0 || prevalence >= 1) {
        g_ptr_array_unref(stages);
        return fail_null(error, ERROR_INVALID, "its threshold or prevalence is no probability");
    }
    Calibration calibration = {curve->data[0], curve->data[1], curve->data[2], isnan(threshold) ? 0.5 : threshold};
    g_autoptr(Model) model = model_new(stages, calibration, json_incref(about));
    for (size_t a = 0; a < N_MODEL_ARRAYS; a++)
        if (json_object_get(header, array_names[a]) && !(model->arrays[a] = read_tensor(tensors, array_names[a])))
            return fail_null(error, ERROR_INVALID, "its array `%s` is broken", array_names[a]);
    const Matrix *missing = model->arrays[USUALLY_MISSING];
    if ((missing && missing->cols != model_needs(model)->width) || !domain_suits(model) || !explanation_suits(model))
        return fail_null(error, ERROR_INVALID, "one of its arrays has the wrong shape");
    if (envelope)
        *envelope = json_incref(json_object_get(header, "__metadata__"));
    return g_steal_pointer(&model);
}

Model *artifact_read(GBytes *artifact, json_t **envelope, GError **error)
{
    Model *model = read_model(artifact, envelope, error);
    return model ? model : fail_null_within(error, "the artifact cannot be used: ");
}
