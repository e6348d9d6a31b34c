/* GHC's global package database, read from its .conf files, so that a stale or missing cache does
 * not matter. The lists are owned until ghc_packages_free. */
#ifndef SOFLAV_LAYOUTS_GHC_PACKAGES_H
#define SOFLAV_LAYOUTS_GHC_PACKAGES_H

#include "base/error.h"
#include "base/strlist.h"

struct ghc_packages {
    struct strlist runtime_directories, runtime_includes; /* of the package rts */
    struct strlist libraries; /* the shared library of every other package that has one */
};

/* `suffix` ends the name of each shared library, as in "-ghc9.0.2.so". */
bool ghc_packages_read(struct ghc_packages *packages, const char *database, const char *libdir,
                       const char *suffix, struct error *error);
void ghc_packages_free(struct ghc_packages *packages);

/* Reads the Haskell string literal that starts at `*cursor`, and moves past it. The caller frees
 * the result, which is UTF-8. */
char *ghc_string_read(const char **cursor);
/* Adds the full names of the entries of `directory` that match a glob, sorted. */
void ghc_files_matching(struct strlist *files, const char *directory, const char *pattern);

#endif
