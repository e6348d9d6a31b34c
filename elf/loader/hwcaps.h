/* What glibc's loader makes of an architecture and of this processor. A processor that cannot run
 * the architecture is replaced by that architecture's baseline. */
#ifndef SOFLAV_ELF_LOADER_HWCAPS_H
#define SOFLAV_ELF_LOADER_HWCAPS_H

#include <gelf.h>

#include "base/strlist.h"

struct architecture {
    GElf_Half machine;
    unsigned char class, byte_order;
    GElf_Word flags_mask, flags; /* the part of e_flags that tells ABIs apart */
    int cache_flags;             /* how ldconfig marks its libraries */
    const char *platform;        /* AT_PLATFORM of the baseline, or NULL */
    const char *interpreter;     /* glibc's */
    const char *musl_name;
};

struct hwcaps {
    const char *platform;          /* $PLATFORM, or NULL */
    struct strlist levels;         /* the usable names below glibc-hwcaps/, best first */
    uint64_t legacy_bits;          /* the legacy marks that a usable cache entry may have */
    struct strlist subdirectories; /* all that are tried in a directory before itself, in order */
};

/* Never NULL: an unknown architecture has a row with no names. */
const struct architecture *architecture_of(const GElf_Ehdr *header);
/* For glibc 2.`minor`. */
void hwcaps_init(struct hwcaps *hwcaps, const struct architecture *architecture, int minor);
/* Leaves what every processor of the architecture can use. */
void hwcaps_keep_baseline(struct hwcaps *hwcaps);
void hwcaps_free(struct hwcaps *hwcaps);

#endif
