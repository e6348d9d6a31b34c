/* Work stealing. Each thread that spawns, the host's own included, is a worker with a deque; -N
 * adds a pool of N - 1 that only steal. A worker with nothing to do sleeps on its semaphore. */

#include "rts/flavour.h"
#include "rts/report.h"
#include "rts/slot.h"
#include "rts/tasks.h"
#include "rts/tasks/deque.h"

#include <errno.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>

const char tasks_kind[] = "threaded";

enum {
    STACK_SIZE = 8 << 20, /* at least a main thread's; musl's default is 128 KiB */
    TRIES_BEFORE_SLEEP = 64,
    MAX_NESTED_STEALS = 32, /* bounds the stack that a waiting join lends to other tasks */
};

enum state {
    AWAKE,
    WANTS_WORK,
    WANTS_RESULT
};

struct worker {
    struct slot slot;
    atomic_int state;
    sem_t alarm; /* posted once for each change to AWAKE by another thread */
    struct deque deque;
    unsigned nested_steals;
};

static struct slots workers;
static _Thread_local struct slot *own_slot;
static atomic_int sleepers; /* workers in WANTS_WORK */
static atomic_ullong stolen;
static unsigned generation; /* how many forks lie behind this process */

static pthread_t pool[FLAGS_MAX_WORKERS];
static unsigned pool_size;
static _Thread_local const sigset_t *host_signals; /* in the pool: the mask of who started it */
static atomic_uint worker_count = 1;
static atomic_bool pool_stopping, pool_lost_in_fork;

static void worker_prepare(struct slot *slot)
{
    sem_init(&((struct worker *)slot)->alarm, 0, 0);
}

static struct worker *worker_own(void)
{
    struct slot *slot = own_slot;
    if (!slot)
        slot = slot_take(&workers, &own_slot, sizeof(struct worker), worker_prepare);
    return (struct worker *)slot;
}

/* True for the one caller that takes the worker out of state. */
static bool worker_rouse(struct worker *worker, int state)
{
    if (state == AWAKE || !atomic_compare_exchange_strong(&worker->state, &state, AWAKE))
        return false;
    if (state == WANTS_WORK)
        sleepers--;
    return true;
}

static bool worker_wake(struct worker *worker, int state)
{
    return worker_rouse(worker, state) && !sem_post(&worker->alarm);
}

static void workers_wake_one(void)
{
    if (sleepers <= 0)
        return;
    struct slot *slot = workers.first;
    while (slot && !worker_wake((struct worker *)slot, WANTS_WORK))
        slot = slot->next;
}

static bool work_exists(void)
{
    for (struct slot *slot = workers.first; slot; slot = slot->next)
        if (!deque_is_empty(&((struct worker *)slot)->deque))
            return true;
    return false;
}

/* Announces the sleep and then looks once more, so that no wake-up is lost in between. */
static void worker_sleep(struct worker *self, enum state state, atomic_bool *finished)
{
    self->state = state;
    if (state == WANTS_WORK)
        sleepers++;
    if ((*finished || (state == WANTS_WORK && work_exists())) && worker_rouse(self, state))
        return;
    while (sem_wait(&self->alarm) && errno == EINTR)
        continue;
    /* A worker woken for work it will not now do passes the call on. */
    if (*finished && work_exists())
        workers_wake_one();
}

/* Each thief starts at its own neighbour, which spreads thieves over victims. */
static struct task *worker_steal(struct worker *self)
{
    for (struct slot *slot = &self->slot;;) {
        slot = slot->next ? slot->next : workers.first;
        if (slot == &self->slot)
            return NULL;
        struct task *task = deque_steal(&((struct worker *)slot)->deque);
        if (task)
            return task;
    }
}

static void worker_run_stolen(struct worker *self, struct task *task)
{
    struct worker *owner = task->owner; /* the task may be gone as soon as it is done */
    atomic_fetch_add_explicit(&stolen, 1, memory_order_relaxed);
    if (sleepers > 0 && work_exists())
        workers_wake_one();
    self->nested_steals++;
    task_run(task);
    self->nested_steals--;
    task->done = true;
    worker_wake(owner, owner->state);
}

/* Also returns in the child, when a task that it ran has forked. */
static void worker_help_until(struct worker *self, atomic_bool *finished)
{
    bool may_steal = self->nested_steals < MAX_NESTED_STEALS;
    for (unsigned tries = 0, began = generation; !*finished && began == generation;) {
        struct task *task = may_steal ? worker_steal(self) : NULL;
        if (!task && ++tries < TRIES_BEFORE_SLEEP) {
            sched_yield();
            continue;
        }
        if (task)
            worker_run_stolen(self, task);
        else
            worker_sleep(self, may_steal ? WANTS_WORK : WANTS_RESULT, finished);
        tries = 0;
    }
}

static void *pool_main(void *signals)
{
    unsigned began = generation;
    struct worker *self = worker_own();
    host_signals = signals;
    pthread_setname_np(pthread_self(), "hsrts worker");
    if (self)
        worker_help_until(self, &pool_stopping);
    if (began != generation)
        report_abort("a task forked on a worker and returned in the child, where nothing can join "
                     "it; end the child with exec or _exit");
    return NULL;
}

/* Signals sent to the process belong to the host's threads; faults stay with their own. */
static int pool_fill(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF};
    static sigset_t saved;
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    size_t usual; /* glibc's follows ulimit -s */
    if (pthread_attr_getstacksize(&attributes, &usual) || usual < STACK_SIZE)
        pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_sigmask(SIG_BLOCK, &blocked, &saved);
    int error = 0;
    while (pool_size + 1 < worker_count &&
           !(error = pthread_create(&pool[pool_size], &attributes, pool_main, &saved)))
        pool_size++;
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

/* Tasks still waiting at fork come along, and the child's own pool may steal them. */
static void tasks_inherit(struct deque *deque)
{
    for (long long position = deque->top; position < deque->bottom; position++)
        atomic_load(deque_item(deque, position))->generation = generation;
}

/* The child's pool starts at its first spawn, so that fork and exec cost no threads. */
static void pool_forget(void)
{
    generation++;
    pool_size = 0;
    sleepers = 0;
    pool_lost_in_fork = true;
    if (host_signals)
        pthread_sigmask(SIG_SETMASK, host_signals, NULL);
    host_signals = NULL;
    if (own_slot)
        tasks_inherit(&((struct worker *)own_slot)->deque);
    slots_release_others(&workers, own_slot);
    for (struct slot *slot = workers.first; slot; slot = slot->next) {
        struct worker *worker = (struct worker *)slot;
        if (slot == own_slot)
            continue;
        worker->deque.top = worker->deque.bottom = 0;
        worker->state = AWAKE;
        worker->nested_steals = 0;
        worker_prepare(slot);
    }
}

hsrts_status tasks_start(unsigned count)
{
    static bool prepared;
    int error = 0;
    if (!prepared && !(error = slots_create(&workers)))
        error = pthread_atfork(NULL, NULL, pool_forget);
    prepared = !error;
    stolen = 0;
    pool_stopping = pool_lost_in_fork = false;
    if (!error) {
        worker_count = count;
        error = pool_fill();
    }
    if (!error)
        return HSRTS_OK;
    tasks_stop();
    return report_fail(HSRTS_FAILED, "cannot start %u workers: %s; lower -N", count,
                       strerror(error));
}

void tasks_stop(void)
{
    worker_count = 1;
    pool_stopping = true;
    for (struct slot *slot = workers.first; slot; slot = slot->next)
        worker_wake((struct worker *)slot, WANTS_WORK);
    while (pool_size)
        pthread_join(pool[--pool_size], NULL);
}

static bool task_offer(struct task *task)
{
    if (pool_lost_in_fork && atomic_exchange(&pool_lost_in_fork, false) && pool_fill())
        report_print("cannot start every worker after fork; going on with %u", pool_size + 1);
    task->owner = worker_own();
    task->generation = generation;
    atomic_store_explicit(&task->done, false, memory_order_relaxed);
    if (!task->owner || !deque_push(&task->owner->deque, task))
        return false;
    workers_wake_one();
    return true;
}

static void task_run_here(struct task *task)
{
    task_run(task);
    atomic_store_explicit(&task->done, true, memory_order_relaxed);
}

void tasks_spawn(struct task *task)
{
    if (worker_count == 1 || !task_offer(task))
        task_run_here(task);
}

/* Thieves take the oldest first, so the task is either reached by popping or has been stolen. */
void tasks_join(struct task *task)
{
    while (!atomic_load_explicit(&task->done, memory_order_acquire)) {
        struct task *newest = deque_pop(&task->owner->deque);
        if (newest)
            task_run_here(newest);
        else if (task->generation == generation)
            worker_help_until(task->owner, &task->done);
        else if (!task->done)
            report_abort("cannot join a task that was running on another thread at fork");
    }
}

unsigned long long tasks_stolen(void)
{
    return stolen;
}

unsigned hsrts_workers(void)
{
    return worker_count;
}
