/* Checks on the use of tasks. A task is sealed with its own address, which tells a spawned one
 * from a joined one, a copy or garbage. */

#include "rts/flavour.h"
#include "rts/heap.h"
#include "rts/report.h"

#include <pthread.h>

enum {
    SEAL_SPAWNED = 0x5ea1ab1e,
    SEAL_JOINED = 0x10edd0e5
};

static atomic_long unjoined;

/* Its address also serves as the thread's identity. */
static _Thread_local long unjoined_here;

/* An unthreaded runtime belongs to the first thread that spawns, until it stops. Threads are
 * numbered, because a new one may get the addresses of one that has ended. */
static atomic_ulong owner, thread_count;
static _Thread_local unsigned long thread_number;

static bool owner_claim(void)
{
    if (!thread_number)
        thread_number = ++thread_count;
    unsigned long found = 0;
    return atomic_compare_exchange_strong(&owner, &found, thread_number) || found == thread_number;
}

static void other_threads_forget(void)
{
    owner = 0;
    unjoined = unjoined_here;
}

static void checks_prepare(void)
{
    pthread_atfork(NULL, NULL, other_threads_forget);
}

void check_spawn(struct task *task, const void *site)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, checks_prepare);
    if (!task->body)
        report_abort("spawn of a null function at %s", report_site(site).text);
    unjoined++;
    unjoined_here++;
    if (!flavour_has(HSRTS_THREADS) && !owner_claim() && hsrts_supports(HSRTS_THREADS))
        report_abort("a second thread entered an unthreaded runtime at %s\n  %s",
                     report_site(site).text, hsrts_error());
    task->seal = (uintptr_t)task ^ SEAL_SPAWNED;
    task->thread = &unjoined_here;
}

void check_join(struct task *task, const void *site)
{
    uintptr_t seal = task->seal ^ (uintptr_t)task;
    if (seal == SEAL_JOINED)
        report_abort("second join of a task at %s", report_site(site).text);
    if (seal != SEAL_SPAWNED)
        report_abort("join of a task that was never spawned, or has moved, at %s",
                     report_site(site).text);
    if (task->thread != &unjoined_here)
        report_abort("join of another thread's task at %s", report_site(site).text);
    task->seal = (uintptr_t)task ^ SEAL_JOINED;
    unjoined_here--;
    unjoined--;
}

void check_all_joined(void)
{
    owner = 0;
    long count = unjoined;
    if (count)
        report_abort("hsrts_exit with %ld task%s never joined", count, count == 1 ? "" : "s");
}
