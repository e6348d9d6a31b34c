/* A GHC installation, as the compiler and its package database describe it. It owns its strings
 * until ghc_install_free, which a failed ghc_install_read needs too. */
#ifndef SOFLAV_LAYOUTS_GHC_INSTALL_H
#define SOFLAV_LAYOUTS_GHC_INSTALL_H

#include "layouts/ghc_packages.h"

struct ghc_install {
    char *program; /* what users run, absolute; usually a launcher script */
    char *version, *libdir, *database;
    char *suffix; /* of every shared Haskell library: "-ghc9.0.2.so" */
    struct ghc_packages packages;

    char *binary;             /* what the launcher starts, or NULL if it did not say */
    struct strlist arguments; /* what the launcher adds */
};

/* `program` is a path or a name on $PATH. A layout's bin/ghc stands for the GHC behind it. */
bool ghc_install_read(struct ghc_install *install, const char *program, struct error *error);
void ghc_install_free(struct ghc_install *install);

/* The installation's own ghc-pkg, hsc2hs and so on, for the caller to free; or NULL. */
char *ghc_install_tool(const struct ghc_install *install, const char *name);

#endif
