/* What a binary records besides the runtime's SONAME: the rules that the wrapper applies at link
 * time and `retarget` afterwards. Strings are the family's. */
#ifndef SOFLAV_FLAVOURS_RECORD_H
#define SOFLAV_FLAVOURS_RECORD_H

#include "flavours/family.h"

/* In a layout: the object that checks at start that nothing has got ahead of the chosen flavour. */
#define RECORD_CHOICE_OBJECT "pkgconfig/choice.o"
/* A family's `fallback_block` exports this, by which a link without the wrapper holds on to it. */
#define RECORD_BLOCK_SYMBOL "soflav_fallback_block"
#define RECORD_BLOCK_SOURCE                                                                        \
    "void " RECORD_BLOCK_SYMBOL "(void);\nvoid " RECORD_BLOCK_SYMBOL "(void) {}\n"

/* The runtime goes after these: start files must come first, and so must a sanitizer's library. */
bool record_precedes_runtime(const char *file_name);
/* Whether a library that chooses this flavour also needs the family's `needs_threads` library. */
bool record_needs_threads(const struct family *family, const struct flavour *flavour);

#endif
