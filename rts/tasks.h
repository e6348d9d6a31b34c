/* The scheduler: tasks/serial.c or tasks/threaded.c, which also define hsrts_workers.
 * While it is stopped, tasks run in line. */
#ifndef RTS_TASKS_H
#define RTS_TASKS_H

#include "rts/task.h"

/* workers counts the calling thread. */
hsrts_status tasks_start(unsigned workers);
void tasks_stop(void);

/* Between these two, task_run is called exactly once. */
void tasks_spawn(struct task *task);
void tasks_join(struct task *task);

/* Tasks taken from another thread since tasks_start. */
unsigned long long tasks_stolen(void);

#endif
