/* What a GHC command line says about the link it may lead to. The result borrows from the
 * arguments and needs no freeing. */
#ifndef SOFLAV_LDWRAP_GHC_FLAGS_H
#define SOFLAV_LDWRAP_GHC_FLAGS_H

#include <stdbool.h>

struct ghc_flags {
    unsigned units; /* how many -unit files there are; their flags are merged here */
    unsigned traits;
    bool dynamic, shared, profiled;
    bool interprets;          /* the compiler's own runtime is to run the user's program */
    bool link_rts;            /* -flink-rts */
    bool names_flavour;       /* --flavour is on its way to the linker */
    const char *output;       /* or NULL */
    const char *unit_id;      /* of the package library being built, or NULL */
    const char *cabal_macros; /* the header that cabal writes for each component, or NULL */
};

/* `arguments` ends with NULL, and has its response files expanded. */
struct ghc_flags ghc_flags_read(char *const *arguments);

#endif
