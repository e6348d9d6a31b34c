/* Writing the interface as the loader's tables: symbols, their hash table, versions and strings. */
#ifndef SOFLAV_LAYOUTS_FUSE_TABLES_H
#define SOFLAV_LAYOUTS_FUSE_TABLES_H

#include "layouts/fuse/interface.h"

/* Appends an entry to a dynamic section that is being built. */
void tables_tag(struct bytes *dynamic, GElf_Sxword tag, GElf_Xword value);

/* Adds the sections to the current segment and their tags to `dynamic`, and gives each entry its
 * index. With `needs_relr`, glibc is asked for the version that stands for DT_RELR support.
 * Returns the index of .dynsym; .dynstr is its sh_link. */
size_t tables_add(struct canvas *canvas, struct interface *interface, const char *soname,
                  const char *runpath, bool needs_relr, struct bytes *dynamic);

#endif
