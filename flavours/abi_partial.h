/* A layout's list of the symbols that only some flavours have. It is written at adoption so that
 * no link has to open the flavours, and is absent where they export the same. Each line is
 * "SYMBOL\tFLAVOUR, FLAVOUR", in the order of strcmp. Nothing here needs freeing. */
#ifndef SOFLAV_FLAVOURS_ABI_PARTIAL_H
#define SOFLAV_FLAVOURS_ABI_PARTIAL_H

#include "flavours/abi_exports.h"

/* Writes the list into the staged layout `directory`. */
bool abi_partial_write(const struct abi *abi, const char *directory, struct error *error);

/* Fails if the library imports a listed symbol, other than weakly, that `chosen` does not have. If
 * `chosen` is NULL the library is for every flavour, and may import none of them. */
bool abi_partial_check(const struct family *family, const char *library,
                       const struct flavour *chosen, struct error *error);

#endif
