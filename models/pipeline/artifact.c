#include "models/pipeline/artifact.h"

#include <math.h>

#define FORMAT_NAME "assayd-model"
#define FORMAT_VERSION "1"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN); /* as safetensors is */

static const char *const about_keys[] = {"recipe", "layout", "classes", "declared", "merit"};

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

static json_t *write_metadata(const Model *model)
{
    json_t *metadata = json_pack("{ss ss}", "format", FORMAT_NAME, "format_version", FORMAT_VERSION);
    for (size_t k = 0; k < G_N_ELEMENTS(about_keys); k++) {
        g_autofree char *text = json_write_exact(json_object_get(model->about, about_keys[k]));
        json_object_set_new(metadata, about_keys[k], json_string(text));
    }
    return metadata;
}

GBytes *artifact_write(const Model *model)
{
    g_autoptr(json_t) header = json_pack("{so}", "__metadata__", write_metadata(model));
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
    if (model->usually_missing)
        add_tensor(header, file, "usually_missing", model->usually_missing);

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
        if (!text || json_object_set_new(about, about_keys[k], json_parse(text, strlen(text), NULL)) != 0)
            return fail_null(error, ERROR_INVALID, "its `%s` is missing or broken", about_keys[k]);
    }
    if (json_unpack(about, "{s[s] s{} s{} s{}}", "classes", &(const char *){0}, "declared", "merit", "recipe") != 0)
        return fail_null(error, ERROR_INVALID, "its classes, declarations, merit or recipe have the wrong form");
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

static Model *read_model(GBytes *artifact, GError **error)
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
    g_autoptr(Model) model =
        model_new(stages, (Calibration){curve->data[0], curve->data[1], curve->data[2]}, json_incref(about));
    model->usually_missing = read_tensor(tensors, "usually_missing");
    if (model->usually_missing && model->usually_missing->cols != model_needs(model)->width)
        return fail_null(error, ERROR_INVALID, "its array `usually_missing` has the wrong shape");
    return g_steal_pointer(&model);
}

Model *artifact_read(GBytes *artifact, GError **error)
{
    Model *model = read_model(artifact, error);
    return model ? model : fail_null_within(error, "the artifact cannot be used: ");
}
