/* Moving a model between installations, as a signed artifact. */
#pragma once

#include "models/service/service.h"

GBytes *transfer_export(Service *service, const char *study, const char *id, GError **error);

/* Stores it as a candidate, under its own name unless `name` is given. Nothing in it is parsed before its signature is
 * found to be that of this installation or of a signer that the service trusts. */
json_t *transfer_import(Service *service, Actor actor, GBytes *artifact, const char *name, GError **error);
