/* From a request to its handler, in two halves: the key is checked before the body is read. */
#pragma once

#include "handlers/exchange.h"

typedef enum { BODY_NONE, BODY_JSON, BODY_UPLOAD } BodyKind;

struct Route {
    const char *method, *path;
    Role roles; /* 0: it needs no key */
    Handler *handle;
    const Param *params; /* of the query, and for an upload of the form too */
    BodyKind body;
};

/* Ends with an entry that has no method. */
extern const Route routes[];

/* Finds the route and checks the key. */
bool router_admit(Request *request, Response *response, GError **error);

/* Fails where an admitted request may not have a body of that size. */
bool router_check_size(const Request *request, size_t size, GError **error);

/* Runs an admitted request, once it has its body. */
bool router_handle(Request *request, Response *response, GError **error);
