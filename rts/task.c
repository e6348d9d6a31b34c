#include "rts/task.h"

#include "rts/heap.h"
#include "rts/report.h"
#include "rts/tasks.h"
#include "rts/trace.h"

_Static_assert(sizeof(struct task) <= sizeof(hsrts_task), "a task must fit its public storage");
_Static_assert(_Alignof(struct task) <= _Alignof(hsrts_task), "and be aligned by it");

enum {
    DEFAULT_PIECES = 256
};

/* Unwatched tasks pay for one load of these. */
static atomic_bool counting, printing;
static atomic_ullong spawned;
static _Thread_local uint32_t running_id;

void task_start(const struct flags *flags)
{
    spawned = 0;
    printing = flags->debug_tasks;
    counting = flags->summary || flags->debug_tasks;
}

void task_stop(void)
{
    check_all_joined();
    counting = printing = false;
}

unsigned long long task_count(void)
{
    return spawned;
}

__attribute__((noinline)) static void task_run_watched(struct task *task)
{
    uint32_t outer = running_id;
    if (outer)
        trace_task(TASK_PAUSED, outer);
    trace_task(TASK_RUNNING, running_id = task->id);
    task->value = task->body(task->value);
    trace_task(TASK_FINISHED, task->id);
    if (printing)
        report_print("task %u finished", task->id);
    running_id = outer;
    if (outer)
        trace_task(TASK_RUNNING, outer);
}

void task_run(struct task *task)
{
    if (task->id)
        task_run_watched(task);
    else
        task->value = task->body(task->value);
}

__attribute__((noinline)) static void task_watch(struct task *task, const void *site)
{
    task->id = (uint32_t)(spawned++ % UINT32_MAX) + 1;
    trace_task(TASK_CREATED, task->id);
    if (printing)
        report_print("task %u spawned at %s", task->id, report_site(site).text);
}

void hsrts_spawn(hsrts_task *storage, hsrts_task_body *body, void *argument)
{
    struct task *task = (struct task *)storage;
    task->body = body;
    task->value = argument;
    task->id = 0;
    check_spawn(task, __builtin_return_address(0));
    if (atomic_load_explicit(&counting, memory_order_relaxed) || trace_wants(EVENTS_TASKS))
        task_watch(task, __builtin_return_address(0));
    tasks_spawn(task);
}

void *hsrts_join(hsrts_task *storage)
{
    struct task *task = (struct task *)storage;
    check_join(task, __builtin_return_address(0));
    tasks_join(task);
    return task->value;
}

struct range {
    size_t begin, end, grain;
    hsrts_loop_body *body;
    void *context;
};

/* The lower half is the one spawned, so that in line the pieces run in ascending order. */
static void *range_run(void *argument)
{
    const struct range *range = argument;
    if (range->end - range->begin <= range->grain) {
        range->body(range->begin, range->end, range->context);
        return NULL;
    }
    struct range lower = *range, upper = *range;
    lower.end = upper.begin = range->begin + (range->end - range->begin) / 2;
    hsrts_task task;
    hsrts_spawn(&task, range_run, &lower);
    range_run(&upper);
    return hsrts_join(&task);
}

void hsrts_parallel_for(size_t begin, size_t end, size_t grain, hsrts_loop_body *body,
                        void *context)
{
    if (begin >= end)
        return;
    if (!grain)
        grain = (end - begin - 1) / DEFAULT_PIECES + 1;
    range_run(&(struct range){begin, end, grain, body, context});
}
