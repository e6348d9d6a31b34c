/* Turning a GHC installation into a family: which flavours it has, and what each of them needs. */
#ifndef SOFLAV_LAYOUTS_GHC_FAMILY_H
#define SOFLAV_LAYOUTS_GHC_FAMILY_H

#include "layouts/ghc_install.h"
#include "layouts/layout.h"

/* Fills in `plan->family`, but for its directory, and `plan->builds` and `plan->headers`, which the
 * caller frees even on failure. Adds the files that the flavours are made from or tied to, to
 * `sources`. `default_name` may be NULL. */
bool ghc_family_describe(struct layout_plan *plan, const struct ghc_install *install,
                         const char *default_name, struct strlist *sources, struct error *error);

#endif
