/* Relocating: what refers to another member is bound now, on the canvas. What is left for the
 * loader is listed, and the caller frees the lists. */
#ifndef SOFLAV_LAYOUTS_FUSE_RELOCATE_H
#define SOFLAV_LAYOUTS_FUSE_RELOCATE_H

#include "layouts/fuse/interface.h"

struct fixup {
    GElf_Addr address;
    GElf_Sxword addend;
    const struct entry *symbol; /* or NULL */
    enum relocation_kind kind;
};

struct fixups {
    struct bytes imports;  /* aligned words that hold the address of a symbol elsewhere */
    struct bytes others;   /* thread-local and unaligned ones */
    struct bytes indirect; /* resolvers to call, once all the rest is done */
};

void relocate_member(struct canvas *canvas, struct parts *parts, struct part *member,
                     struct interface *interface, struct fixups *fixups);

#endif
