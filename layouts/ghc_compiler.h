/* The layout's copies of the compiler and of its external interpreter. The stock ones hold the
 * runtime under a stock name, so a splice that loads a library linked through the layout would map
 * a second one. The copies need the shared SONAME instead. */
#ifndef SOFLAV_LAYOUTS_GHC_COMPILER_H
#define SOFLAV_LAYOUTS_GHC_COMPILER_H

#include "flavours/family.h"
#include "layouts/ghc_install.h"

/* Records which copies there will be: none of a program that has its runtime linked statically. */
void ghc_compiler_describe(struct family *family, const struct ghc_install *install);
/* Writes those copies into the layout being made at `staging`. */
bool ghc_compiler_write(const struct family *family, const struct ghc_install *install,
                        const char *staging, struct error *error);

#endif
