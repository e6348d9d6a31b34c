/* The rest of the read-back, for a file that patchelf wrote: its code and data. An edit of our own
 * needs none, since it stores a copy of the source's bytes in which only tables were set. */
#ifndef SOFLAV_ELF_EDIT_CONTENTS_H
#define SOFLAV_ELF_EDIT_CONTENTS_H

#include "elf/dso.h"

/* Fails unless the file `target` has the bytes of every section of `source` that no edit rewrites,
 * and loads its code and data as `source` does. */
bool contents_verify(const struct dso *source, const char *target, struct error *error);

#endif
