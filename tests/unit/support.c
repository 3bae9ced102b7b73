#include "tests/unit/support.h"

#include "models/formats/measurements.h"
#include "models/numerics/linalg.h"
#include "models/service/synthetic.h"

json_t *parse(const char *text)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    json_t *json = json_parse(quoted, strlen(quoted), NULL);
    cr_assert_not_null(json, "not JSON: %s", text);
    return json;
}

Batch *read_text(const char *modality, const char *name, const char *text, const char *options, GError **error)
{
    g_autoptr(GPtrArray) files = files_new();
    files_add(files, "data", name, g_bytes_new(text, strlen(text)));
    g_autoptr(json_t) parsed = parse(options);
    return upload_read(&(Upload){modality, files, parsed}, error);
}

Batch *synthetic_dataset(const char *modality, size_t subjects, double effect, guint64 seed)
{
    cr_assert(linalg_start(NULL));
    g_autoptr(GPtrArray) files = (g_str_equal(modality, "eem")        ? synthetic_eems
                                  : g_str_equal(modality, "spectrum") ? synthetic_spectra
                                  : g_str_equal(modality, "panel")    ? synthetic_panels
                                  : g_str_equal(modality, "image")    ? synthetic_images
                                                                      : synthetic_expression)(
        (Synthesis){"S", subjects, subjects, 2, effect, seed, true});
    Batch *dataset = upload_read(&(Upload){modality, files, NULL}, NULL);
    cr_assert(dataset && batch_check(dataset, NULL) && batch_unify(dataset, NULL));
    return dataset;
}

Training *plan_training(const Batch *dataset, const char *fields)
{
    g_autoptr(json_t) request = parse("{'name': 'test', 'dataset': 'test', 'positive': 'case'}");
    json_object_update_new(request, parse(fields));
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) resolved = params_resolve(training_params, request, &error);
    Training *training = resolved ? training_new(dataset, resolved, &error) : NULL;
    cr_assert_not_null(training, "%s", error ? error->message : "");
    return training;
}

bool same_bits(const void *a, const void *b, size_t bytes)
{
    return memcmp(a, b, bytes) == 0;
}
