/* Which flavour this library is. The name is looked up in the flavour table from the
 * implementations that were linked, so it cannot disagree with them. All strings are static. */
#ifndef RTS_FLAVOUR_H
#define RTS_FLAVOUR_H

/* Each implementation defines its own name, as spelled in the table. */
extern const char tasks_kind[], heap_kind[], trace_kind[];

#endif
