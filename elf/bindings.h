/* Symbol look-up across a link map, as the loader judges it. A `struct bindings` keeps each file it
 * has read mapped, and owns it, until it is forgotten or freed; a zeroed one is empty. */
#ifndef SOFLAV_ELF_BINDINGS_H
#define SOFLAV_ELF_BINDINGS_H

#include <uthash.h>

#include "elf/loader.h"
#include "elf/symbols.h"

struct import {
    size_t index; /* in the symbol table */
    GElf_Word hash;
    bool is_copy; /* a copy relocation: the file defines it, but starts from another's value */
};

struct imports {
    struct import *items;
    size_t count;
};

struct mapped {
    struct dso dso;
    struct symbols symbols;
    char *problem; /* why its symbols or relocations could not be read, or NULL */

    /* The imports that its direct dependencies leave open, which are few; and those dependencies.
     */
    struct imports open;
    const struct dso **judged_with;

    uint64_t identity[2];
    size_t uses;
    UT_hash_handle hh;
};

struct bindings {
    struct mapped *files;
};

#define AUTO_BINDINGS __attribute__((cleanup(bindings_free)))

/* `dso` is one of a link map's, or any other that was opened. Never NULL. */
struct mapped *bindings_file(struct bindings *bindings, const struct dso *dso);
/* The same for the file at a path, or NULL if there is none. */
struct mapped *bindings_path(struct bindings *bindings, const char *path);
/* Unmaps a file, so that a tree of any size can be walked. */
void bindings_forget(struct bindings *bindings, const struct dso *dso);
void bindings_free(struct bindings *bindings);

/* The strong imports that a file's relocations use, and its copies, weak ones too. The caller frees
 * `items`. */
struct imports bindings_imports(const struct mapped *file);
/* The index of the definition in `provider` that an import binds to, or 0. */
size_t bindings_match(const struct mapped *provider, const struct mapped *user,
                      struct import import, bool with_versions);
/* The object's imports that nothing in the map defines. The caller frees `items`. */
struct imports bindings_unresolved(struct bindings *bindings, const struct link_map *map,
                                   const struct loaded *object);

#endif
