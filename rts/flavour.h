/* Which flavour this library is. The name is looked up in the flavour table from the
 * implementations that were linked, so it cannot disagree with them. All strings are static. */
#ifndef RTS_FLAVOUR_H
#define RTS_FLAVOUR_H

#include <hsrts.h>
#include <stdbool.h>

#define RTS_VERSION "1.0"

/* Each implementation defines its own name, as spelled in the table. */
extern const char tasks_kind[], heap_kind[], trace_kind[];

bool flavour_has(hsrts_feature feature);

/* The answer to +RTS --info, on standard output. */
void flavour_print_info(void);

#endif
