/* ld.so.cache, in the old format, the new one or both. A damaged cache answers nothing, or nothing
 * from its damaged entries, as in the loader. It owns the paths that it returns. */
#ifndef SOFLAV_ELF_LOADER_CACHE_H
#define SOFLAV_ELF_LOADER_CACHE_H

#include "elf/loader/files.h"
#include "elf/loader/hwcaps.h"

struct cache {
    char *bytes;
    size_t size;
    bool is_big_endian;
    size_t entries, entry_size, count; /* where the entries start, and their shape */
    size_t strings;                    /* where their string offsets count from */
    size_t levels, level_count;        /* the table of glibc-hwcaps names */
};

void cache_read(struct cache *cache, const struct files *files, const char *path,
                bool is_big_endian);
/* The one path that the loader takes from the cache for `name`, or NULL. */
const char *cache_find(const struct cache *cache, const char *name, int flags,
                       const struct hwcaps *hwcaps);
void cache_free(struct cache *cache);

#endif
