/* A layout for another machine or C library: the manifest's [target] section, and the compiler and
 * linker that it makes the wrapper run. A native layout has no such section. */
#ifndef SOFLAV_FLAVOURS_TARGET_H
#define SOFLAV_FLAVOURS_TARGET_H

#include "flavours/family.h"

#define TARGET_SECTION "target"

/* Records the target's triple, and the words of its C compiler. */
void target_set(struct family *family, const char *triple, const struct strlist *compiler);

/* Adds the words of the target's compiler for `called_as`, cc or c++; none in a native layout. */
void target_add_compiler(struct strlist *words, const struct family *family, const char *called_as);

/* If `called_as` is a linker's name, with or without the triple, the name of the real linker to
 * look for; else NULL. The caller frees it. */
char *target_linker_name(const struct family *family, const char *called_as);

#endif
