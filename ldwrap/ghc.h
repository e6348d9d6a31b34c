/* bin/ghc and the other GHC tools of an adopted layout. */
#ifndef SOFLAV_LDWRAP_GHC_H
#define SOFLAV_LDWRAP_GHC_H

#include "flavours/family.h"

/* Becomes the tool whose file name is `called_as`; argv[0] is ignored. Returns only on error. */
bool ghc_run(const struct family *family, const char *called_as, char **argv, struct error *error);

#endif
