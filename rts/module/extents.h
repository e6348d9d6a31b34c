/* Finds the mapped range that holds an address, in logarithmic time. Ranges stay their callers',
 * and are equal or apart. Call these under the platform's lock. */
#ifndef RTS_MODULE_EXTENTS_H
#define RTS_MODULE_EXTENTS_H

#include "rts/module/platform.h"

/* False if memory runs out. `*covered` becomes the equal range that this one hides, or NULL. */
bool extents_add(struct span *extent, struct span **covered);
/* Does nothing if `extent` was not added. */
void extents_remove(const struct span *extent, struct span *covered);
struct span *extents_find(const void *address);

#endif
