/* Checks the bytes of a DLL, and finds its descriptor. It calls nothing of Windows, so that it can
 * be tested anywhere. Results point into the caller's bytes, which are 8-aligned. */
#ifndef RTS_MODULE_WINDOWS_FILE_H
#define RTS_MODULE_WINDOWS_FILE_H

#include "rts/module/platform.h"

/* `machine` is this process's, as PE numbers them. */
hsrts_status dll_check(struct span bytes, const char *path, unsigned machine, struct span *records);
/* Folds what would be loaded of a checked file into `digest`. */
uint64_t dll_digest(struct span bytes, uint64_t digest);
/* The descriptor of a DLL that Windows has mapped at `base`. */
struct span dll_records_in_memory(unsigned char *base);

#endif
