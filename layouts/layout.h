/* Writing a layout: the flavours under one SONAME, the manifest, the wrapper, the helper libraries
 * and the pkg-config files. Every kind of adoption describes its family and calls this. The
 * caller owns everything in the plan. */
#ifndef SOFLAV_LAYOUTS_LAYOUT_H
#define SOFLAV_LAYOUTS_LAYOUT_H

#include "flavours/abi.h"
#include "flavours/embedded.h"

#define WRAPPER_NAME "soflav-wrapper"

struct layout_build {
    char *file;                  /* the build to copy; never changed */
    const char *archive;         /* the same flavour as a static library, or NULL */
    struct strlist more_needed;  /* added after its own NEEDED entries */
    struct strlist more_runpath; /* added after its own search path */
};

struct layout_plan {
    /* `directory` is where the layout will be used from, absolute. layout_write fills in
     * `needs_threads`, and `directory` and `witness` if they are NULL. */
    struct family *family;
    struct layout_build *builds; /* one for each flavour, in the same order */
    const char *wrapper;         /* the wrapper program to copy into bin/ */
    const char *compiler;        /* the C compiler that builds the helper libraries */
    struct strlist headers;      /* files, or directories whose contents go into include/ */
    const char *static_libs;     /* link flags that the archives need, or NULL */
    bool modules;                /* the runtime loads modules that have no link to it */
    bool no_executable_stack;    /* the builds are known to work without one */

    struct abi_report *differences; /* layout_write adds how the builds differ */

    /* If not NULL, adds the adopter's own files to the finished tree at `staging`. */
    bool (*finish)(const struct layout_plan *plan, const char *staging, struct error *error);
    void *context;
};

/* Where a flavour's archive goes. -lNAME never finds it, and so never the wrong flavour's. */
char *layout_archive_file(const struct family *family, const struct flavour *flavour);

/* Makes `target` appear whole or not at all. An existing layout or empty directory is replaced;
 * anything else is refused. */
bool layout_write(struct layout_plan *plan, const char *target, struct error *error);

#endif
