/* The list of what soflav wrote into a layout or a bundle. Anything else there is the user's, and
 * moves on into the tree that replaces it. Nothing here needs freeing. */
#ifndef SOFLAV_LAYOUTS_INVENTORY_H
#define SOFLAV_LAYOUTS_INVENTORY_H

#include "base/stage.h"

/* Records all that is in a finished tree. */
bool inventory_write(const char *root, struct error *error);
/* Commits a staged tree, with what was added to the target since its inventory was written. Fails,
 * changing nothing, if one of those cannot be kept. */
bool inventory_commit(struct stage *stage, struct error *error);

#endif
