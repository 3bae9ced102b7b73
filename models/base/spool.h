/* Bytes that may be too many for memory. Beyond a size they go to a private temporary file that has no name, and come
 * back as a mapping of it. */
#pragma once

#include "models/base/error.h"

typedef struct Spool Spool;

Spool *spool_new(size_t most_in_memory);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

size_t spool_size(const Spool *spool);
/* Fails with ERROR_UNAVAILABLE where the file cannot be written. */
bool spool_append(Spool *spool, const void *data, size_t size, GError **error);
/* All that was appended. Nothing more may be. */
GBytes *spool_finish(Spool *spool, GError **error);

/* Says that these bytes have been read for now. If they are a spool's mapping, their pages leave the process's memory
 * until they are read again. */
void spool_release(const void *data, size_t size);
void spool_release_bytes(GBytes *bytes);

/* As memmem, releasing what it has passed. */
const char *spool_find(const char *data, size_t size, const char *needle);

/* Zeroed memory, for g_free. Much of it comes in huge pages, which saves most of the time that first touching it takes.
 */
void *memory_large(size_t size);
