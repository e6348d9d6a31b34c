/* What other parts of the runtime ask of the lifecycle. */
#ifndef RTS_LIFECYCLE_H
#define RTS_LIFECYCLE_H

#include <stdbool.h>
#include <stddef.h>

/* Whether the host has left this HSRTS_ALLOW_ bit set. */
bool lifecycle_allows(unsigned permission);

/* Exit hooks that this thread adds from now on belong to `owner`, which may be NULL. */
void lifecycle_set_hook_owner(const void *owner);

/* Drops the owner's exit hooks, and those whose code or context lies in a range of memory that
 * is being unloaded. */
void lifecycle_forget_hooks(const void *owner, const void *start, size_t size);

#endif
