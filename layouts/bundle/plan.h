/* A bundle in the making, and the steps that make it. It owns its members and maps; the members
 * borrow from its loader and catalogue. Only layouts/bundle.c and this folder include this. */
#ifndef SOFLAV_LAYOUTS_BUNDLE_PLAN_H
#define SOFLAV_LAYOUTS_BUNDLE_PLAN_H

#include "flavours/catalogue.h"
#include "layouts/bundle.h"

#define BUNDLE_LAYOUT "rts" /* inside lib/ */
#define HELPER_PREFIX "libsoflav-"
#define CHECKER_PREFIX HELPER_PREFIX "needs-" /* see sharing.c */
#define CHECKER_PLAIN "plain"

enum role {
    ROLE_PROGRAM, /* a root, in bin/ */
    ROLE_FOREIGN, /* a root, in lib/ */
    ROLE_LIBRARY, /* in lib/ because something needs it */
    ROLE_RUNTIME, /* one flavour's file */
};

struct member {
    enum role role;
    char *name; /* of its file; never has a slash */
    const struct dso *source;
    const struct flavour *flavour;  /* that it is or asks for; NULL if it has no use for one */
    struct strlist needed, renamed; /* as in struct edit */
    bool is_planned;                /* those two are filled in */
    bool is_fused;                  /* it has no file of its own */
};

struct bundle {
    const struct bundle_request *request;
    struct bundle_result *result;
    struct catalogue catalogue;
    struct loader *loader;       /* finds the original files */
    const struct family *family; /* the original layout, or NULL if no file uses one */
    struct family layout;        /* the bundle's own; it borrows all but its arrays and directory */
    struct member **members;     /* the roots come first */
    size_t count, root_count;
    struct link_map *maps;  /* of each root, where it is now */
    struct strlist outside; /* where this machine has what the destination will supply */
    char *compiler;
    const char *directory; /* where the bundle is being written */
    char *lib;
};

/* members.c */
/* The member for a file, which is added if it is new. Fails if another file has the name. */
struct member *members_add(struct bundle *bundle, enum role role, const char *name,
                           const struct dso *source, struct error *error);
/* The member in lib/ with this file name, or NULL. */
struct member *members_find(const struct bundle *bundle, const char *name);
void members_free(struct bundle *bundle);
/* Relative to the bundle, and in the directory being written. The caller frees both. */
char *member_place(const struct bundle *bundle, const struct member *member);
char *member_path(const struct bundle *bundle, const struct member *member);
/* Whether the destination supplies a library: it is the C library's, or is excluded. */
bool name_is_outside(const struct bundle *bundle, const char *name);
bool name_is_excluded(const struct bundle *bundle, const char *name);
bool name_is_client(const struct bundle *bundle, const char *name);

/* roots.c: reads the given files, and settles the machine and the layout. */
bool roots_read(struct bundle *bundle, struct error *error);
/* gather.c: adds the flavours and everything that they and the roots load. */
bool gather_members(struct bundle *bundle, struct error *error);

/* write.c */
bool write_layout(const struct bundle *bundle, struct error *error);
/* Writes a member's file as it is now planned, in place of any that it has. */
bool write_member(const struct bundle *bundle, const struct member *member, struct error *error);

/* world.c: what the new files load. */
struct world {
    struct loader *loader;
    struct link_map *maps; /* each root under the first flavour, then under the second... */
    size_t count;
};

#define AUTO_WORLD __attribute__((cleanup(world_free)))

/* Finds what is outside too, where this machine has it. */
bool world_load(struct world *world, const struct bundle *bundle, struct error *error);
void world_free(struct world *world);
/* Fails unless each file finds all that it needs, inside the bundle, under every flavour. */
bool world_verify(const struct bundle *bundle, struct error *error);

/* fused.c: turns the written bundle into a fused one. */
bool fused_convert(struct bundle *bundle, struct error *error);
/* sharing.c: makes foreign libraries refuse a runtime that they cannot share. */
bool sharing_guard(struct bundle *bundle, struct error *error);

static inline void bundle_progress(const struct bundle *bundle, const char *step, size_t done,
                                   size_t total)
{
    if (bundle->request->progress)
        bundle->request->progress(step, done, total);
}

#endif
