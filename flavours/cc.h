/* What a layout's cc and c++ do: run the real compiler, told to link through the layout's ld. */
#ifndef SOFLAV_FLAVOURS_CC_H
#define SOFLAV_FLAVOURS_CC_H

#include "flavours/family.h"

/* Becomes the compiler. Returns only to report that it could not. */
bool cc_run(const struct family *family, const char *called_as, char **argv, struct error *error);

#endif
