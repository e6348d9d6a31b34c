/* Storing the relocations that are left, in one of the three forms. */
#ifndef SOFLAV_LAYOUTS_FUSE_PACK_H
#define SOFLAV_LAYOUTS_FUSE_PACK_H

#include "layouts/fuse/relocate.h"
#include "layouts/fuse/starter.h"

struct packing {
    enum fuse_form form;
    const struct starter *starter;
    const struct fixups *fixups;
    const struct bytes *sealed; /* starter_span: what each member wants read-only */
    GElf_Addr got;              /* a spare word, then one for each entry that has a slot */
    size_t got_count;
    size_t symbol_section;
};

/* Adds the sections to the current segment and their tags to `dynamic`, and tells the start-up
 * code where its tables are. Every pointer must already be on the canvas. */
void pack_relocations(struct canvas *canvas, const struct packing *packing, struct bytes *dynamic);

#endif
