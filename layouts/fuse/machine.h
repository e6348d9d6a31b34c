/* What the fuser knows of each processor: its page size and its kinds of relocation. */
#ifndef SOFLAV_LAYOUTS_FUSE_MACHINE_H
#define SOFLAV_LAYOUTS_FUSE_MACHINE_H

#include "elf/dso.h"

enum relocation_kind {
    KIND_NONE,
    KIND_RELATIVE,
    KIND_INDIRECT, /* the result of calling a resolver */
    KIND_ADDRESS,
    KIND_GOT,
    KIND_PLT,
    KIND_TLS_MODULE,
    KIND_TLS_OFFSET,
    KIND_TLS_STATIC,
    KIND_TLS_DESCRIPTOR,
    KIND_UNKNOWN
};

struct machine {
    GElf_Half number;
    GElf_Xword page_size; /* the largest that a kernel may use */
    GElf_Word types[KIND_UNKNOWN];
};

/* NULL if such a file cannot be fused. */
const struct machine *machine_of(const struct dso *dso);
enum relocation_kind machine_kind(const struct machine *machine, GElf_Word type);

#endif
