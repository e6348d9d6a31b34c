/* What the runtime asks about its process: system.c, or module/windows.c. They also define
 * report_site. */
#ifndef RTS_SYSTEM_H
#define RTS_SYSTEM_H

#include <stdbool.h>

bool system_is_set_id(void);

/* Without its directory. Nobody frees it. */
const char *system_program_name(void);

#endif
