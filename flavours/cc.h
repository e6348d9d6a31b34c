/* What a layout's cc and c++ do: run the real compiler, told to link through the layout's ld. */
#ifndef SOFLAV_FLAVOURS_CC_H
#define SOFLAV_FLAVOURS_CC_H

#include "flavours/family.h"

/* In a layout: what the compiler includes when it preprocesses for ccache. */
#define CC_CCACHE_HEADER "bin/ccache.h"
#define CC_CCACHE_TEXT "#line 1 SOFLAV_COMPILER\n#ifdef __VERSION__\n#line 1 __VERSION__\n#endif\n"

/* Becomes the compiler. Returns only to report that it could not. */
bool cc_run(const struct family *family, const char *called_as, char **argv, struct error *error);

#endif
