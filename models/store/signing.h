/* Ed25519 signatures. An installation's key follows from its secrets file. Keys and signatures are in hex. */
#pragma once

#include "models/base/digest.h"
#include "models/store/store.h"

enum { SIGNER_DIGITS = 64, SIGNATURE_DIGITS = 128 };

/* This installation's public key, and its signature. For g_free. */
char *signing_public_key(Store *store);
char *signing_sign(Store *store, Digest message);

bool signing_verify(const char *signer, const char *signature, Digest message);
