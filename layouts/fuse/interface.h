/* What the fused object shows the loader: the libraries it needs, its dynamic symbols and their
 * versions. Names are borrowed from the members' files; interface_free frees the rest. */
#ifndef SOFLAV_LAYOUTS_FUSE_INTERFACE_H
#define SOFLAV_LAYOUTS_FUSE_INTERFACE_H

#include "layouts/fuse/canvas.h"
#include "layouts/fuse/parts.h"

struct entry {
    struct symbol symbol; /* a definition's value is its place in the fused object */
    uint32_t slot;        /* in the GOT, counting from 1, if a member refers to it */
    uint32_t index;       /* in .dynsym, once that is written */
    GElf_Word hash;
    char *key;
    UT_hash_handle hh;
};

struct interface {
    struct strlist needed;
    struct strlist defined_versions;
    struct entry *entries;
    uint32_t import_count; /* how many have a slot */
    struct bytes strings;  /* .dynstr */
};

/* Starts from what the members need and define, and what other files and dlsym take from them. */
void interface_gather(struct interface *interface, struct parts *parts);
/* The entry through which the loader will bind a member's symbol. */
struct entry *interface_refer(struct interface *interface, struct parts *parts, struct part *user,
                              size_t index);
void interface_free(struct interface *interface);

/* Where one of a placed member's definitions now is. For thread-local data, its offset. */
GElf_Addr interface_value(const struct part *member, const struct symbol *symbol);

#endif
