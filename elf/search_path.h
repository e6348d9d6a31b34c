/* The text of a DT_RPATH or DT_RUNPATH entry. The caller owns the list. */
#ifndef SOFLAV_ELF_SEARCH_PATH_H
#define SOFLAV_ELF_SEARCH_PATH_H

#include "base/strlist.h"

/* Adds the directories of `text`, which may be NULL, with $ORIGIN and ${ORIGIN} replaced by
 * `origin`. Empty entries and other tokens stay as they are. */
void search_path_expand(struct strlist *directories, const char *text, const char *origin);

#endif
