/* Every task runs in line, when it is spawned. */

#include "rts/flavour.h"
#include "rts/tasks.h"

const char tasks_kind[] = "serial";

hsrts_status tasks_start(unsigned workers)
{
    (void)workers;
    return HSRTS_OK;
}

void tasks_stop(void)
{
}

void tasks_spawn(struct task *task)
{
    task_run(task);
}

void tasks_join(struct task *task)
{
    (void)task;
}

unsigned long long tasks_stolen(void)
{
    return 0;
}

unsigned hsrts_workers(void)
{
    return 1;
}
