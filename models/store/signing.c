#include "models/store/signing.h"

#include "models/store/internal.h"

#include <openssl/evp.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)

static EVP_PKEY *private_key(const Store *store)
{
    Digest seed = secrets_digest(store->secrets, "signing key", NULL, 0);
    return EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, seed.bytes, sizeof seed.bytes);
}

char *signing_public_key(Store *store)
{
    g_autoptr(EVP_PKEY) key = private_key(store);
    guint8 bytes[SIGNER_DIGITS / 2];
    if (!key || !EVP_PKEY_get_raw_public_key(key, bytes, &(size_t){sizeof bytes}))
        g_error("OpenSSL has no Ed25519");
    return hex_text(NULL, bytes, sizeof bytes);
}

char *signing_sign(Store *store, Digest message)
{
    g_autoptr(EVP_PKEY) key = private_key(store);
    g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();
    guint8 bytes[SIGNATURE_DIGITS / 2];
    if (!key || !context || EVP_DigestSignInit(context, NULL, NULL, NULL, key) != 1 ||
        EVP_DigestSign(context, bytes, &(size_t){sizeof bytes}, message.bytes, sizeof message.bytes) != 1)
        g_error("OpenSSL failed to sign");
    return hex_text(NULL, bytes, sizeof bytes);
}

static bool read_hex(const char *text, guint8 *bytes, size_t n)
{
    size_t length = 0;
    return OPENSSL_hexstr2buf_ex(bytes, n, &length, text, '\0') == 1 && length == n;
}

bool signing_verify(const char *signer, const char *signature, Digest message)
{
    guint8 public[SIGNER_DIGITS / 2];
    guint8 bytes[SIGNATURE_DIGITS / 2];
    if (!read_hex(signer, public, sizeof public) || !read_hex(signature, bytes, sizeof bytes))
        return false;
    g_autoptr(EVP_PKEY) key = EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, public, sizeof public);
    g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();
    return key && context && EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1 &&
           EVP_DigestVerify(context, bytes, sizeof bytes, message.bytes, sizeof message.bytes) == 1;
}
