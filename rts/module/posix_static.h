/* What a host with a static runtime must refuse: a module that would bring a second runtime, or
 * crash a static libc. */
#ifndef RTS_MODULE_POSIX_STATIC_H
#define RTS_MODULE_POSIX_STATIC_H

#include "rts/module/posix_image.h"

/* Whether the runtime is part of the program, and not a shared library. */
bool runtime_is_static(void);
/* handle_open under those rules. The caller closes a `*handle` that was set, even after a failure.
 */
hsrts_status handle_open_in_static(void **handle, struct image_file *file, int mode);

#endif
