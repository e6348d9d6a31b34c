/* The helper library that every flavour of an adopted GHC needs: layouts/helpers/ghc/guard.c. The
 * caller owns everything. */
#ifndef SOFLAV_LAYOUTS_GHC_GUARD_H
#define SOFLAV_LAYOUTS_GHC_GUARD_H

#include "layouts/layout.h"

/* The name is this and the runtimes' suffix, so that each of two GHCs in a process has its own. */
#define GHC_GUARD_PREFIX "libsoflav"

/* Puts the guard beside each flavour of the layout at `root`, in place of any that is there.
 * `fused` names a library that the runtime has in fused form, or is NULL. */
bool ghc_guard_write(const struct layout_plan *plan, const char *root, const char *fused,
                     struct error *error);

#endif
