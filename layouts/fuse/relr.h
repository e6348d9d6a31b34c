/* The addresses in a 64-bit file's DT_RELR. The cursor borrows from the dso and needs no freeing.
 */
#ifndef SOFLAV_LAYOUTS_FUSE_RELR_H
#define SOFLAV_LAYOUTS_FUSE_RELR_H

#include "elf/dso.h"

struct relr {
    const uint64_t *entries;
    size_t left;
    uint64_t bits;      /* what remains of the current entry, a bit a word */
    GElf_Addr at, next; /* the addresses that its lowest bit, and the next bitmap's, stand for */
};

/* False if the file has such a table but does not hold it. */
bool relr_begin(struct relr *cursor, const struct dso *dso);
/* False when there are no more. */
bool relr_next(struct relr *cursor, GElf_Addr *address);

#endif
