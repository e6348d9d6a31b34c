/* Which family and flavour a loaded file is. Layouts are discovered beside the files themselves,
 * so no --layout is needed. A catalogue owns the families it finds; a zeroed one is empty. */
#ifndef SOFLAV_FLAVOURS_CATALOGUE_H
#define SOFLAV_FLAVOURS_CATALOGUE_H

#include "base/table.h"
#include "elf/loader.h"
#include "flavours/family.h"

enum build_kind {
    BUILD_NONE,    /* not a runtime */
    BUILD_FLAVOUR, /* a flavour's file in a layout */
    BUILD_STUB,    /* a layout's empty library under a stock name */
    BUILD_OUTSIDE, /* has a known family's SONAME or a stock name, but is in no layout */
};

struct build {
    enum build_kind kind;
    const struct family *family;
    const struct flavour *flavour; /* NULL for an outside build that cannot be told */
};

struct catalogue {
    struct family **families;
    size_t family_count;
    struct table directories, files; /* those already looked at */
    const char *root;                /* the loader's, if it has one; borrowed */
};

#define AUTO_CATALOGUE __attribute__((cleanup(catalogue_free)))

/* The family of the layout at `directory`, which is added if it is new. */
const struct family *catalogue_add(struct catalogue *catalogue, const char *directory,
                                   struct error *error);
/* Adds a family that is already loaded and not yet here, leaving `*family` zeroed. */
const struct family *catalogue_take(struct catalogue *catalogue, struct family *family);
/* The family whose layout or flavour directory this is, or NULL. `*flavour` gets the flavour. */
const struct family *catalogue_directory(struct catalogue *catalogue, const char *directory,
                                         const struct flavour **flavour);
/* Discovers the layouts that a link map touches. Call it before asking about the map's objects. */
void catalogue_learn(struct catalogue *catalogue, const struct link_map *map);
struct build catalogue_identify(struct catalogue *catalogue, const struct loaded *object);
/* The flavour that a file's own search path asks for, whether or not it gets it; or NULL. */
const struct flavour *catalogue_choice(struct catalogue *catalogue, const struct loaded *object,
                                       const struct family *family);
void catalogue_free(struct catalogue *catalogue);

#endif
