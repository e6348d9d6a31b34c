/* dlopen of a checked file: of what is at its path now, whatever was loaded from there before. */
#ifndef RTS_MODULE_POSIX_HANDLE_H
#define RTS_MODULE_POSIX_HANDLE_H

#include "rts/module/posix_image.h"

/* A file that was read whole is opened as a private copy. The caller passes `*handle` to dlclose.
 */
hsrts_status handle_open(void **handle, const struct image_file *file, int mode);

#endif
