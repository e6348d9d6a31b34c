/* A family shaped like an adopted GHC, at /rts, for tests of the planner. The caller frees it. */
#ifndef SOFLAV_TESTS_UNIT_GHC_FAMILY_H
#define SOFLAV_TESTS_UNIT_GHC_FAMILY_H

#include "base/alloc.h"
#include "flavours/family.h"

static inline struct family family_like_ghc(void)
{
    struct family family = {
        .directory = xstrdup("/rts"),
        .name = xstrdup("HSrts"),
        .soname = xstrdup("libHSrts-ghc9.so"),
        .default_name = xstrdup("vanilla"),
        .needs_threads = xstrdup("needs.so"),
        .clients = xstrdup("libHS*-ghc9.so"),
        .stock_directory = xstrdup("/ghc/rts"),
    };
    family_add_flavour(&family, "vanilla")->stock_name = xstrdup("libHSrts-ghc9.so");
    family_add_flavour(&family, "thr")->stock_name = xstrdup("libHSrts_thr-ghc9.so");
    family_add_flavour(&family, "thr_debug");
    return family;
}

#endif
