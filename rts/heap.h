/* The heap and the API checks: heap/plain.c or heap/checked*.c, which also define hsrts_malloc
 * and its kin. Allocation works whether or not the runtime has started. A failed check aborts. */
#ifndef RTS_HEAP_H
#define RTS_HEAP_H

#include "rts/task.h"

void heap_start(const struct flags *flags);

/* Checks every block and reports those still allocated, which stay valid. */
void heap_stop(void);

/* Code in this range is being unloaded, and other code may take its place. */
void heap_forget_code(const void *start, size_t size);

/* site is the return address into the caller. */
void check_spawn(struct task *task, const void *site);
void check_join(struct task *task, const void *site);
void check_all_joined(void);

#endif
