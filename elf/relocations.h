/* A file's dynamic relocations: DT_RELA, DT_REL and DT_JMPREL, in that order. DT_RELR is not
 * among them, as it names no symbols. The cursor borrows from the dso and needs no freeing. */
#ifndef SOFLAV_ELF_RELOCATIONS_H
#define SOFLAV_ELF_RELOCATIONS_H

#include "elf/dso.h"

struct relocations {
    Elf_Data *tables[3];
    size_t table, index;
};

struct relocation {
    GElf_Addr address;
    GElf_Word type, symbol;
    GElf_Sxword addend; /* 0 for the REL form, which keeps it at `address` */
    bool in_plt;        /* from DT_JMPREL, so it may be bound lazily */
};

bool relocations_begin(struct relocations *cursor, const struct dso *dso, struct error *error);
/* False when there are no more. */
bool relocations_next(struct relocations *cursor, struct relocation *relocation);

#endif
