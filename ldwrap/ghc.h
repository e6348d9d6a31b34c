/* The wrapper as GHC and its tools. */
#ifndef SOFLAV_LDWRAP_GHC_H
#define SOFLAV_LDWRAP_GHC_H

#include "flavours/family.h"

/* Becomes the tool. Returns only to report that it could not. */
bool ghc_run(const struct family *family, const char *called_as, char **argv, struct error *error);

#endif
