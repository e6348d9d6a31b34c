/* The builds that become a layout's flavours: checking them, and copying them in. */
#ifndef SOFLAV_LAYOUTS_BUILDS_H
#define SOFLAV_LAYOUTS_BUILDS_H

#include "layouts/layout.h"

/* Fails unless all are shared libraries for one machine that export the witness and hold the
 * fingerprint, with no conflict between them. Gives the family a witness if it has none, and
 * leaves the builds open in `abi`. */
bool builds_check(struct layout_plan *plan, struct abi *abi, struct error *error);

/* Writes flavour number `index` into `directory`. If `beside` is not NULL, the copy also needs the
 * library of that name from its own directory. */
bool builds_copy(const struct layout_plan *plan, size_t index, const char *directory,
                 const char *beside, struct error *error);

/* Builds in `directory` an empty library under the stock name of flavour number `index`, which
 * needs the shared SONAME from its own directory. */
bool builds_make_stub(const struct layout_plan *plan, size_t index, const char *directory,
                      struct error *error);

#endif
