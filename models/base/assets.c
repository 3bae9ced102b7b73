#include "models/base/assets.h"

#include <gio/gio.h>

GBytes *asset_read(const char *path)
{
    g_autofree char *resource = g_strconcat("/assayd/", path, NULL);
    return g_resources_lookup_data(resource, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GStrv asset_list(const char *folder)
{
    g_autofree char *resource = g_strconcat("/assayd/", folder, NULL);
    GStrv names = g_resources_enumerate_children(resource, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    qsort(names, g_strv_length(names), sizeof *names, by_name);
    return names;
}
