/* Laying a library out on the canvas. Its segments keep their distances, so its code is unchanged;
 * the tables that only the loader read are left behind. */
#ifndef SOFLAV_LAYOUTS_FUSE_PLACE_H
#define SOFLAV_LAYOUTS_FUSE_PLACE_H

#include "layouts/fuse/canvas.h"

/* Fails, with the reason, if the file's segments cannot be placed. */
bool place_check(const struct dso *dso, struct error *error);
/* Whether the bytes lie in one of the file's writable segments. */
bool place_is_writable(const struct dso *dso, GElf_Addr address, GElf_Xword size);

/* Copies a checked file after what is there. `*bias` gets what was added to its addresses. Its
 * sections are called .text.SUFFIX and so on, or plain .text if `suffix` is NULL. */
bool place_library(struct canvas *canvas, const struct dso *dso, const char *suffix,
                   GElf_Addr *bias, struct error *error);

#endif
