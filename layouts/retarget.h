/* Changes the flavour that a finished program or library asks for, so that it records what the
 * wrapper would have. A result borrows from the request's catalogue and needs no freeing. */
#ifndef SOFLAV_LAYOUTS_RETARGET_H
#define SOFLAV_LAYOUTS_RETARGET_H

#include "elf/bindings.h"
#include "flavours/catalogue.h"

struct retarget_request {
    const char *flavour;
    /* These three remember what they have read, from one file to the next. */
    struct catalogue *catalogue;
    struct loader *loader;
    struct bindings *bindings;

    const struct family *family; /* for a file whose search path names no layout */
    bool family_is_forced;       /* and for every other file too */
    bool order;                  /* also order its libraries for a faster start */
    const char *databases;       /* GHC_PACKAGE_PATH, for the ordering; may be NULL */
};

struct retarget_result {
    const struct family *family;
    const struct flavour *flavour;
    bool changed, ordered;
    bool waits; /* it was refused for a dependency's sake, so retargeting that may clear the way */
};

/* Replaces the file in one step, unless it is right already. On failure it is untouched, or, if
 * only the ordering failed, retargeted and not ordered. */
bool retarget_file(const struct retarget_request *request, const char *path,
                   struct retarget_result *result, struct error *error);

#endif
