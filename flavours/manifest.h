/* family.ini, the manifest at the top of a layout. docs/layouts.md describes the format. */
#ifndef SOFLAV_FLAVOURS_MANIFEST_H
#define SOFLAV_FLAVOURS_MANIFEST_H

#include "flavours/family.h"

#define MANIFEST_NAME "family.ini"

/* Reads the layout at `directory`. On failure `*family` is left zeroed. */
bool manifest_load(struct family *family, const char *directory, struct error *error);
/* Fails only if `directory` has a manifest that a newer soflav wrote. */
bool manifest_check_not_newer(const char *directory, struct error *error);
/* The manifest's text, for the caller to write and free. NULL if the family is not a valid one or
 * holds a value that would not read back. */
char *manifest_text(const struct family *family, struct error *error);

#endif
