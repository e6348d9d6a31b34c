/* The descriptors that are linked into programs and libraries. */
#ifndef RTS_MODULE_HOST_H
#define RTS_MODULE_HOST_H

#include "rts/module/registry.h"

/* Takes the platform's lock, and takes in what was registered since. On failure the lock is held
 * all the same. */
hsrts_status host_enter(void);
/* Gives the lock up, and returns `status`. */
hsrts_status host_leave(hsrts_status status);
/* Who owns what is added now: the module that is loading, or the host. NULL if memory runs out. */
struct module *host_current_owner(void);

#endif
