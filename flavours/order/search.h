/* A shorter search for a binary's libraries. Only the directories of GHC's packages take part.
 * Results are the caller's to free. */
#ifndef SOFLAV_FLAVOURS_ORDER_SEARCH_H
#define SOFLAV_FLAVOURS_ORDER_SEARCH_H

#include "elf/loader.h"
#include "flavours/family.h"

/* Whether a package database gives `directory` as the home of the library called `name`. The
 * databases are the adopted GHC's, the colon-separated `databases`, which may be NULL, and those
 * that cabal and Nix keep near a package. */
bool search_is_package_directory(const struct family *family, const char *databases,
                                 const char *directory, const char *name);

/* A directory in the layout with a link to each of these absolute paths, made if it is not there
 * yet. NULL if it cannot be. */
char *search_merge(const struct family *family, const struct strlist *files);

/* A better RUNPATH for the map's first object, or NULL. */
char *search_shorten(const struct link_map *map, const struct family *family,
                     const char *databases);

#endif
