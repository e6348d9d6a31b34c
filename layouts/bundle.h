/* Bundling: programs and foreign libraries, what they load, and the runtime's flavours, in one
 * directory that can be moved. docs/bundles.md describes it. The request is the caller's; the
 * result owns its strings. */
#ifndef SOFLAV_LAYOUTS_BUNDLE_H
#define SOFLAV_LAYOUTS_BUNDLE_H

#include "layouts/fuse.h"

struct bundle_request {
    struct strlist files;
    struct strlist flavours;  /* besides the default and the files' own; empty for all */
    struct strlist excluded;  /* globs for the libraries that the destination supplies */
    const char *layout;       /* for files whose search path names none, or NULL */
    bool layout_is_forced;    /* and for every other file too */
    const char *library_path; /* LD_LIBRARY_PATH, for finding dependencies; may be NULL */
    const char *compiler;     /* or NULL for the usual one of the files' machine */
    bool fuses;
    enum fuse_form form;
    /* If not NULL, is told of each step. `total` is 0 for a step that is not counted. */
    void (*progress)(const char *step, size_t done, size_t total);
};

struct bundle_result {
    struct strlist roots, libraries; /* relative to the bundle */
    struct strlist flavours;
    struct strlist excluded;  /* the names that the globs matched */
    struct fuse_result fused; /* its lists hold file names */
};

/* Makes `target` appear whole or not at all. An existing bundle or empty directory is replaced;
 * anything else is refused. The result needs freeing even on failure. */
bool bundle_write(const struct bundle_request *request, const char *target,
                  struct bundle_result *result, struct error *error);
void bundle_result_free(struct bundle_result *result);

#endif
