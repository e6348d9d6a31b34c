/* One task, and what is the same in every flavour: the public calls, the parallel loop, and
 * watching tasks for the eventlog, the summary and the checks. The spawner owns the storage. */
#ifndef RTS_TASK_H
#define RTS_TASK_H

#include "rts/flags.h"

#include <stdatomic.h>
#include <stdint.h>

/* What an hsrts_task holds. */
struct __attribute__((may_alias)) task {
    hsrts_task_body *body;
    void *value; /* the argument, then the result */
    uint32_t id; /* 0 unless watched */

    /* The scheduler's. */
    atomic_bool done;
    unsigned generation;
    struct worker *owner;

    /* The checks'. */
    uintptr_t seal;
    const void *thread;
};

/* Runs the body on this thread. */
void task_run(struct task *task);

void task_start(const struct flags *flags);
void task_stop(void);

/* Tasks spawned since task_start, when -s was given. */
unsigned long long task_count(void);

#endif
