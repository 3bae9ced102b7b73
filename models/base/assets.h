/* Files that are built into the binary, by their path in the source tree. */
#pragma once

#include <glib.h>

/* NULL where there is no such file. The bytes end with a NUL that their size leaves out. */
GBytes *asset_read(const char *path);

/* The sorted names of the files in a folder. */
GStrv asset_list(const char *folder);
