/* A signed artifact's header starts with the signature and the signer, at fixed places. The signature covers the
 * SHA-256 of every other byte of the file. */
#include "models/service/transfer.h"

#include "models/base/limits.h"
#include "models/pipeline/artifact.h"
#include "models/pipeline/review.h"
#include "models/service/catalogue.h"
#include "models/store/models.h"
#include "models/store/signing.h"

#define BEFORE_SIGNATURE "{\"__metadata__\":{\"signature\":\""
#define BEFORE_SIGNER "\",\"signer\":\""

enum {
    HEADER_AT = sizeof(guint64),
    SIGNATURE_AT = HEADER_AT + sizeof BEFORE_SIGNATURE - 1,
    SIGNATURE_END = SIGNATURE_AT + SIGNATURE_DIGITS,
    SIGNER_AT = SIGNATURE_END + sizeof BEFORE_SIGNER - 1,
};

/* What travels of a model's card, beside what the model itself knows. None of it names a subject. */
static const Param card_params[] = {
    {"name", PARAM_TEXT, "It is the model's name.", .required = true},
    {"version", PARAM_INTEGER, "It is the model's version.", .required = true, .low = 1, .high = 1e9},
    {"seed", PARAM_INTEGER, "", .low = 0, .high = 9007199254740991},
    {"software", PARAM_TEXT, .help = ""},
    {"cohort", PARAM_OBJECT, .help = ""},
    {"searched", PARAM_OBJECT, .help = ""},
    {"digests", PARAM_OBJECT, .help = ""},
    {"apparent", PARAM_OBJECT, "", .fallback = "{}"},
    {"warnings", PARAM_TEXTS, "", "[]", .high = 10000},
    {0},
};

static Digest signed_part(const char *file, size_t size)
{
    Hasher *hasher = hasher_new();
    hasher_add(hasher, file, SIGNATURE_AT);
    hasher_add(hasher, file + SIGNATURE_END, size - SIGNATURE_END);
    return hasher_finish(hasher);
}

GBytes *transfer_export(Service *service, const char *study, const char *id, GError **error)
{
    g_autoptr(json_t) record = models_get(service->store, study, id, false, error);
    g_autoptr(Model) model = record ? catalogue_load(service, study, id, error) : NULL;
    if (!model)
        return NULL;
    g_autoptr(json_t) card = json_object();
    for (const Param *param = card_params; param->name; param++)
        json_object_set(card, param->name, json_object_get(record, param->name));
    g_autofree char *card_text = json_write(card);
    g_autofree char *blank = g_strnfill(SIGNATURE_DIGITS, '0');
    g_autofree char *signer = signing_public_key(service->store);
    g_autoptr(json_t) envelope = json_pack("{ss ss ss}", "signature", blank, "signer", signer, "card", card_text);
    size_t size = 0;
    char *file = g_bytes_unref_to_data(artifact_write(model, envelope), &size);
    g_autofree char *signature = signing_sign(service->store, signed_part(file, size));
    memcpy(file + SIGNATURE_AT, signature, SIGNATURE_DIGITS);
    return g_bytes_new_take(file, size);
}

/* Returns the signer. */
static char *check_signature(const Service *service, GBytes *artifact, GError **error)
{
    size_t size = 0;
    const char *file = g_bytes_get_data(artifact, &size);
    if (size > LIMIT_ARTIFACT_BYTES + MIB)
        return fail_null(error, ERROR_TOO_LARGE, "an artifact may take %zu MiB", LIMIT_ARTIFACT_BYTES / MIB);
    if (size < SIGNER_AT + SIGNER_DIGITS || memcmp(file + HEADER_AT, BEFORE_SIGNATURE, SIGNATURE_AT - HEADER_AT) != 0)
        return fail_null(error, ERROR_INVALID,
                         "this is no signed assayd artifact; send a file from GET /v1/models/ID/artifact, unchanged");
    g_autofree char *signature = g_strndup(file + SIGNATURE_AT, SIGNATURE_DIGITS);
    g_autofree char *signer = g_strndup(file + SIGNER_AT, SIGNER_DIGITS);
    if (!signing_verify(signer, signature, signed_part(file, size)))
        return fail_null(error, ERROR_INVALID,
                         "the artifact does not match its signature: it was changed or cut short");
    g_autofree char *own = signing_public_key(service->store);
    if (!g_str_equal(signer, own) && !g_strv_contains((const char *const *)service->signers, signer))
        return fail_null(error, ERROR_INVALID,
                         "the artifact's signer, %s, is not trusted here; the operator can add it to --trusted-signers",
                         signer);
    return g_steal_pointer(&signer);
}

static json_t *read_card(const json_t *envelope, GError **error)
{
    const char *text = json_get_text(envelope, "card");
    g_autoptr(json_t) given = text ? json_parse(text, strlen(text), NULL) : NULL;
    json_t *card = params_resolve(card_params, given, error);
    return card ? card : fail_null_within(error, "the artifact's card: ");
}

json_t *transfer_import(Service *service, Actor actor, GBytes *artifact, const char *name, GError **error)
{
    g_autofree char *signer = check_signature(service, artifact, error);
    g_autoptr(json_t) envelope = NULL;
    g_autoptr(Model) model = signer ? artifact_read(artifact, &envelope, error) : NULL;
    g_autoptr(json_t) card = model ? read_card(envelope, error) : NULL;
    if (!card)
        return NULL;
    json_t *origin = json_pack("{ss sO sO}", "signer", signer, "name", json_object_get(card, "name"), "version",
                               json_object_get(card, "version"));
    json_object_set_new(card, "imported", origin);
    json_object_del(card, "name");
    json_object_del(card, "version");
    json_object_update_new(card, model_card(model));
    g_autoptr(json_t) findings = json_object();
    chain_describe(model->stages, findings);
    g_autofree char *id =
        catalogue_store(service->store, (Author){actor, NULL}, model, name ? name : json_get_text(origin, "name"),
                        &(Product){.card = card, .findings = findings}, error);
    return id ? models_get(service->store, actor.study, id, true, error) : NULL;
}
