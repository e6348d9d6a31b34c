/* Fusing: many shared libraries become one, with every reference between them already bound.
 * docs/fusing.md says how. The request is the caller's; the result owns its strings. */
#ifndef SOFLAV_LAYOUTS_FUSE_H
#define SOFLAV_LAYOUTS_FUSE_H

#include "elf/loader.h"

/* How the fused object's relocations are stored and who applies them. */
enum fuse_form {
    FUSE_FAST, /* packed, and applied by code of its own; any glibc. On musl this means plain. */
    FUSE_RELR, /* DT_RELR; glibc 2.36 or musl 1.2.4 */
    FUSE_PLAIN /* ordinary entries; any loader */
};

struct fuse_request {
    /* The closed world: each program or foreign library, loaded under each flavour. Only what
     * is left to the destination may be missing. */
    const struct link_map *maps;
    size_t map_count;
    const struct strlist *candidates; /* the dso->path of each library that may be fused */
    const char *runtime;              /* the runtime's SONAME, which the fused object will need */
    const char *clients;              /* the family's glob for Haskell libraries, or NULL */
    const char *directory;            /* where to write */
    const char *runpath;              /* what the fused object records */
    const char *compiler;             /* a C compiler for the files' machine */
    enum fuse_form form;
};

/* Whoever needed a member must need `name` instead, in its version table too. */
struct fuse_result {
    char *name;             /* the new file's name and SONAME; NULL if nothing could be fused */
    struct strlist members; /* the candidates that are now part of it */
    struct strlist kept;    /* the candidates that stay separate files */
    struct strlist reasons; /* why, for each of those */
};

#define AUTO_FUSE_RESULT __attribute__((cleanup(fuse_result_free)))

/* The same inputs give the same bytes. */
bool fuse(const struct fuse_request *request, struct fuse_result *result, struct error *error);
void fuse_result_free(struct fuse_result *result);

#endif
