/* What other parts of the runtime ask of the lifecycle. */
#ifndef RTS_LIFECYCLE_H
#define RTS_LIFECYCLE_H

#include <stdbool.h>
#include <stddef.h>

/* Whether the host has left this HSRTS_ALLOW_ bit set. */
bool lifecycle_allows(unsigned permission);

/* Drops the exit hooks whose code or context lies in a range that is about to be unmapped. */
void lifecycle_forget_hooks(const void *start, size_t size);

#endif
