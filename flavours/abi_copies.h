/* Whether a program's copies of the runtime's variables are the ones that the runtime uses. Nothing
 * here needs freeing. */
#ifndef SOFLAV_FLAVOURS_ABI_COPIES_H
#define SOFLAV_FLAVOURS_ABI_COPIES_H

#include "elf/dso.h"
#include "flavours/family.h"

/* Fails if the program, linked for `chosen`, copies a variable that some flavour keeps to itself.
 * The other flavours are opened only if it copies a variable of the runtime at all. */
bool abi_copies_check(const struct family *family, const struct flavour *chosen,
                      const struct dso *program, struct error *error);

#endif
