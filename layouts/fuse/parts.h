/* The closed world of a bundle: every file in its link maps, and where each symbol binds. The set
 * owns its parts and keeps their files mapped until parts_free. */
#ifndef SOFLAV_LAYOUTS_FUSE_PARTS_H
#define SOFLAV_LAYOUTS_FUSE_PARTS_H

#include "elf/bindings.h"
#include "layouts/fuse.h"

/* A program or foreign library is first in its own map, and stays first; so it is set apart. */
struct binding {
    struct part *provider; /* the first other file that defines the symbol, or NULL */
    uint32_t index;        /* of the definition there */
    bool is_known;
    bool is_interposed; /* a program or foreign library defines it */
    bool is_missing;    /* in some map, nothing does */
};

struct part {
    const struct mapped *file;
    size_t number;
    size_t *positions;   /* its place in each map, or SIZE_MAX */
    struct part **needs; /* for each of its NEEDED entries; NULL where that is not found */
    bool is_runtime, is_everywhere;
    bool is_contested;        /* it supplies a symbol that a later file defines too */
    bool is_pinned;           /* the fused object needs it, only to keep its place in the search */
    struct binding *bindings; /* by symbol index */

    bool is_member;
    char *reason; /* why a candidate is not a member */

    /* For members, once they are laid out: */
    GElf_Addr bias;        /* added to each of its addresses */
    GElf_Xword tls_offset; /* of its thread-local data in the joined block */
};

struct parts {
    const struct fuse_request *request;
    struct bindings files;
    struct part **items; /* in load order */
    size_t count;
    struct part **init_order;
    bool has_library_root;
    struct definition *definitions;
    size_t definition_mask;
};

bool parts_build(struct parts *parts, const struct fuse_request *request, struct error *error);
void parts_free(struct parts *parts);

/* Where a file's symbol binds. A candidate that would bind it in only some maps is kept out. */
struct binding parts_binding(struct parts *parts, struct part *user, size_t index);
/* Whether a look-up of one of the part's own definitions by name would find that one. */
bool parts_find_own(struct parts *parts, struct part *part, size_t index);

/* Takes a candidate out of the members. The first reason stands. */
void part_keep_out(struct part *part, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Whether another file defines a symbol that this one does. */
bool parts_is_rivalled(const struct parts *parts, const struct part *part, size_t index);

#endif
