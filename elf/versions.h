/* A file's symbol version nodes: those it defines and those it needs. Names point into the dso's
 * string table; the caller frees only `nodes`. */
#ifndef SOFLAV_ELF_VERSIONS_H
#define SOFLAV_ELF_VERSIONS_H

#include "elf/dso.h"

struct version_node {
    const char *name; /* NULL for an index that is unused, or that stands for "no version" */
    const char *file; /* the library it is needed from, or NULL if this file defines it */
    bool weak;
};

struct versions {
    struct version_node *nodes; /* by the index that DT_VERSYM gives a symbol */
    size_t count;
};

/* `strings` is the dso's whole string table, and ends with a NUL. */
bool versions_read(struct versions *versions, const struct dso *dso, const Elf_Data *strings,
                   struct error *error);

#endif
