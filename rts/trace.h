/* Tracing: trace/none.c or trace/eventlog*.c, which also define hsrts_trace, hsrts_marker,
 * hsrts_tracing and hsrts_eventlog_*. */
#ifndef RTS_TRACE_H
#define RTS_TRACE_H

#include "rts/flags.h"

#include <stdatomic.h>
#include <stdint.h>

enum task_event {
    TASK_CREATED,
    TASK_RUNNING,
    TASK_PAUSED,
    TASK_FINISHED
};

/* The EVENTS_ classes being recorded now. */
extern atomic_uint trace_classes;

static inline bool trace_wants(unsigned classes)
{
    return atomic_load_explicit(&trace_classes, memory_order_acquire) & classes;
}

/* Copies what it needs, and opens a log if the flags ask for one. */
hsrts_status trace_start(const struct flags *flags, int argc, char **argv);
void trace_stop(void);

void trace_task(enum task_event event, uint32_t id);

#endif
