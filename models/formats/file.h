/* The files of an upload, and the unpacking of zip and gzip. */
#pragma once

#include "models/base/error.h"

typedef struct {
    char *part; /* the form field that it came in */
    char *name; /* without folders; empty for a raw body */
    GBytes *bytes;
    char *folder; /* the one that holds it, or NULL */
} File;

/* An array that owns its files. */
GPtrArray *files_new(void);

/* Copies the names, and takes the bytes. */
void files_add(GPtrArray *files, const char *part, const char *name, GBytes *bytes);

/* The files with every archive replaced by its members, less the clutter that macOS and Windows add. */
GPtrArray *files_unpack(const GPtrArray *files, GError **error);

/* The files in a zip, each under its folder and part. */
GBytes *files_pack(const GPtrArray *files, GError **error);

/* The name without its extension, for g_free. */
char *file_stem(const File *file);

/* What to call it in a message. */
const char *file_title(const File *file);
