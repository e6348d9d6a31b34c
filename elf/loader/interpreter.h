/* What one dynamic loader has built in, read from its file and never by running it. */
#ifndef SOFLAV_ELF_LOADER_INTERPRETER_H
#define SOFLAV_ELF_LOADER_INTERPRETER_H

#include "elf/loader/cache.h"

struct interpreter {
    char *path;
    const struct file *file;
    const struct architecture *architecture;
    GElf_Ehdr kind; /* the class, byte order and machine that it loads */
    bool is_musl;
    struct strlist system_directories;

    /* glibc's: */
    int minor; /* 36 in version 2.36 */
    char *lib; /* $LIB */
    char *cache_path;
    struct strlist preloads; /* from ld.so.preload */
    struct hwcaps hwcaps;
    struct cache cache;
    struct table cache_answers;  /* name -> the path in the cache, borrowed */
    struct table subdirectories; /* directory -> strlist of its hwcaps directories that exist */

    struct interpreter *next;
};

/* The loader that runs `dso`, or for a library the usual one of its C library and architecture.
 * `*known` is the list of those read so far. A missing loader gets the usual rules. */
struct interpreter *interpreter_for(struct interpreter **known, struct files *files,
                                    const struct dso *dso);
void interpreters_free(struct interpreter *known);

#endif
