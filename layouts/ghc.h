/* Adopting a GHC installation. The installation is only read. The caller owns the request. */
#ifndef SOFLAV_LAYOUTS_GHC_H
#define SOFLAV_LAYOUTS_GHC_H

#include "flavours/abi.h"

struct ghc_request {
    const char *program;      /* a path, a name on $PATH, or NULL */
    const char *default_name; /* or NULL */
    const char *wrapper;      /* as in struct layout_plan */
    const char *compiler;
    struct abi_report *differences;
};

/* Writes the layout at `target`, as layout_write does. What the request leaves NULL is kept from
 * the layout that is already there, or else is `ghc` and vanilla. */
bool ghc_adopt(const struct ghc_request *given, const char *target, struct error *error);

#endif
