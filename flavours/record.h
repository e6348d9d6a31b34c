/* What a binary records besides the runtime's SONAME: the rules that the wrapper applies at link
 * time and `retarget` afterwards. Strings are the family's. */
#ifndef SOFLAV_FLAVOURS_RECORD_H
#define SOFLAV_FLAVOURS_RECORD_H

#include "flavours/family.h"

/* In a layout: the object that checks at start that nothing has got ahead of the chosen flavour. */
#define RECORD_CHOICE_OBJECT "pkgconfig/choice.o"

/* What the family's `fallback_block` exports, by which a link without the wrapper holds on to it,
 * and the C that defines it. Each family has its own, or one block would answer for all. */
char *record_block_symbol(const struct family *family);
char *record_block_source(const struct family *family);

/* The runtime goes after these: start files must come first, and so must a sanitizer's library. */
bool record_precedes_runtime(const char *file_name);
/* Whether a library that chooses this flavour also needs the family's `needs_threads` library. */
bool record_needs_threads(const struct family *family, const struct flavour *flavour);

#endif
