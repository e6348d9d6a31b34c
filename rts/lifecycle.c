/* Starting and stopping: the nesting count, the flags in force, exit hooks and the summary. */

#include "rts/lifecycle.h"

#include "rts/clock.h"
#include "rts/flags.h"
#include "rts/flavour.h"
#include "rts/heap.h"
#include "rts/module/module.h"
#include "rts/report.h"
#include "rts/system.h"
#include "rts/task.h"
#include "rts/tasks.h"
#include "rts/trace.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct hook {
    struct hook *next;
    hsrts_hook *function;
    void *context;
    const void *owner;
};

/* Recursive, because hooks run under it and may call back. It guards all that follows. */
static pthread_mutex_t lock;
static unsigned depth;
static atomic_uint allowed = HSRTS_ALLOW_ALL;
static struct flags active;
static uint64_t start_time, start_cpu_time;

/* Apart from `lock`: modules change the list under their own lock, which a hook may wait for. */
static pthread_mutex_t hooks_mutex;
static struct hook *hooks;
static _Thread_local const void *hook_owner;

/* Also run in a child of fork, where the thread that held the lock may not exist. */
static void lock_create(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    pthread_mutex_init(&hooks_mutex, NULL);
}

static void lifecycle_prepare(void)
{
    lock_create();
    pthread_atfork(NULL, NULL, lock_create);
}

static pthread_once_t prepared = PTHREAD_ONCE_INIT;

static void hooks_lock(void)
{
    pthread_once(&prepared, lifecycle_prepare);
    pthread_mutex_lock(&hooks_mutex);
}

static void lifecycle_lock(void)
{
    pthread_once(&prepared, lifecycle_prepare);
    pthread_mutex_lock(&lock);
}

static hsrts_status lifecycle_unlock(hsrts_status status)
{
    pthread_mutex_unlock(&lock);
    return status;
}

static hsrts_status flags_gather(struct flags *flags, int argc, char **argv)
{
    bool set_id = system_is_set_id();
    const char *text = getenv("HSRTS");
    hsrts_status status = HSRTS_OK;
    *flags = depth ? active : FLAGS_DEFAULT;
    if (text && !depth && !set_id && (allowed & HSRTS_ALLOW_ENVIRONMENT))
        status = flags_parse_text(flags, allowed, text);
    if (status)
        return report_fail(status, "$HSRTS: %s", hsrts_error());
    if (allowed & HSRTS_ALLOW_ARGUMENTS)
        status = flags_parse_arguments(flags, set_id ? 0 : allowed, argc, argv);
    if (status && set_id)
        return report_fail(status, "a set-id program honours no +RTS flags");
    return status;
}

static hsrts_status runtime_start(const struct flags *flags, int argc, char **argv)
{
    active = *flags;
    start_time = clock_read(CLOCK_MONOTONIC);
    start_cpu_time = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    hsrts_status status = tasks_start(flags->workers);
    if (status)
        return status;
    status = trace_start(flags, argc, argv);
    if (status) {
        tasks_stop();
        return status;
    }
    heap_start(flags);
    task_start(flags);
    return HSRTS_OK;
}

static hsrts_status runtime_enter(int argc, char **argv)
{
    struct flags flags;
    hsrts_status status = flags_gather(&flags, argc, argv);
    if (status)
        return status;
    if (flags.info || flags.help) {
        (flags.info ? flavour_print_info : flags_print_help)();
        return report_fail(HSRTS_ANSWERED, "%s was answered", flags.info ? "--info" : "-?");
    }
    if (!depth)
        return runtime_start(&flags, argc, argv);
    if (!flags_equal(&flags, &active))
        return report_fail(HSRTS_INVALID, "these +RTS flags come too late: the runtime has "
                                          "already started; give them in $HSRTS");
    return HSRTS_OK;
}

hsrts_status hsrts_try_init(int *argc, char ***argv)
{
    int count = argc && argv && *argv ? *argc : 0;
    lifecycle_lock();
    hsrts_status status = runtime_enter(count, count ? *argv : NULL);
    if (status)
        return lifecycle_unlock(status);
    depth++;
    if (count && (allowed & HSRTS_ALLOW_ARGUMENTS))
        *argc = flags_strip(count, *argv);
    lifecycle_unlock(HSRTS_OK);
    status = modules_start ? modules_start() : HSRTS_OK;
    if (status)
        hsrts_exit();
    return status;
}

void hsrts_init(int *argc, char ***argv)
{
    hsrts_status status = hsrts_try_init(argc, argv);
    if (status == HSRTS_ANSWERED)
        exit(EXIT_SUCCESS);
    if (status) {
        report_print("%s", hsrts_error());
        exit(EXIT_FAILURE);
    }
}

static void summary_print(void)
{
    const char *path = active.summary_path;
    FILE *file = *path ? fopen(path, "we") : stderr;
    if (file)
        fprintf(file,
                "  Flavour  %s\n  Workers  %u\n  Tasks    %llu (%llu stolen)\n"
                "  CPU      %.3fs\n  Elapsed  %.3fs\n",
                hsrts_flavour(), active.workers, task_count(), tasks_stolen(),
                (double)(clock_read(CLOCK_PROCESS_CPUTIME_ID) - start_cpu_time) / CLOCK_SECOND,
                (double)(clock_read(CLOCK_MONOTONIC) - start_time) / CLOCK_SECOND);
    if (!file || (*path && fclose(file)))
        report_print("cannot write the summary to %s: %s", path, strerror(errno));
}

static void hooks_run(void)
{
    for (;;) {
        hooks_lock();
        struct hook *first = hooks;
        hooks = first ? first->next : NULL;
        pthread_mutex_unlock(&hooks_mutex);
        if (!first)
            return;
        struct hook hook = *first;
        free(first);
        hook.function(hook.context);
    }
}

static void runtime_stop(void)
{
    tasks_stop();
    task_stop();
    heap_stop();
    if (active.summary)
        summary_print();
    trace_stop();
}

void hsrts_exit(void)
{
    lifecycle_lock();
    if (depth == 1)
        hooks_run();
    if (!depth)
        (flavour_has(HSRTS_CHECKS) ? report_abort
                                   : report_print)("hsrts_exit without a matching hsrts_init");
    else if (!--depth)
        runtime_stop();
    lifecycle_unlock(HSRTS_OK);
}

hsrts_status hsrts_at_exit(hsrts_hook *function, void *context)
{
    if (!function)
        return report_fail(HSRTS_INVALID, "hsrts_at_exit needs a hook");
    struct hook *hook = malloc(sizeof *hook);
    if (!hook)
        return report_fail(HSRTS_FAILED, "out of memory");
    hooks_lock();
    *hook = (struct hook){hooks, function, context, hook_owner};
    hooks = hook;
    pthread_mutex_unlock(&hooks_mutex);
    return HSRTS_OK;
}

void lifecycle_set_hook_owner(const void *owner)
{
    hook_owner = owner;
}

void lifecycle_forget_hooks(const void *owner, const void *start, size_t size)
{
    hooks_lock();
    for (struct hook **link = &hooks, *hook; (hook = *link);) {
        if (hook->owner != owner && (uintptr_t)hook->function - (uintptr_t)start >= size &&
            (uintptr_t)hook->context - (uintptr_t)start >= size) {
            link = &hook->next;
            continue;
        }
        *link = hook->next;
        free(hook);
    }
    pthread_mutex_unlock(&hooks_mutex);
}

bool lifecycle_allows(unsigned permission)
{
    return allowed & permission;
}

hsrts_status hsrts_allow_flags(unsigned permissions)
{
    lifecycle_lock();
    if (depth)
        return lifecycle_unlock(
            report_fail(HSRTS_INVALID, "call hsrts_allow_flags before the first hsrts_init"));
    allowed = permissions;
    return lifecycle_unlock(HSRTS_OK);
}
