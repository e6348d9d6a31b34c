/* libHSrts, the bundled runtime: lifecycle and +RTS flags, fork-join tasks, a heap and an
 * eventlog. It does not run Haskell. Every flavour exports every function here. Constants and
 * structure layouts are part of the ABI and never change. The manual is docs/runtime.md. */
#ifndef HSRTS_H
#define HSRTS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Results and features */

typedef enum hsrts_status {
    HSRTS_OK = 0,
    HSRTS_UNSUPPORTED = 1, /* this flavour lacks the feature */
    HSRTS_INVALID = 2,     /* a bad argument or flag, or a call at the wrong time */
    HSRTS_FAILED = 3,      /* the system refused */
    HSRTS_ANSWERED = 4     /* --info or -? was printed, and the runtime was not started */
} hsrts_status;

typedef enum hsrts_feature {
    HSRTS_THREADS = 0,
    HSRTS_CHECKS = 1,
    HSRTS_EVENTLOG = 2
} hsrts_feature;

/* Why this thread's last failed call failed. Valid until its next failure. */
const char *hsrts_error(void);

/* The flavour's name, such as "thr_debug". Needs no hsrts_init. */
const char *hsrts_flavour(void);

/* HSRTS_OK, or HSRTS_UNSUPPORTED with an error that names the flavour to use. */
hsrts_status hsrts_supports(hsrts_feature feature);

/* Lifecycle. Calls nest and may come from any thread: the first init starts the runtime and the
 * last exit stops it, after which it can start again. */

/* Reads $HSRTS, then removes +RTS ... -RTS from the arguments, which may be null. Ends the
 * process with status 1 on a bad flag, and with 0 after --info or -?. */
void hsrts_init(int *argc, char ***argv);

/* The same, but returns instead of ending the process. Only HSRTS_OK needs an hsrts_exit. */
hsrts_status hsrts_try_init(int *argc, char ***argv);

void hsrts_exit(void);

/* Runs hook once at the last hsrts_exit, latest first, while the runtime still works. */
typedef void hsrts_hook(void *context);
hsrts_status hsrts_at_exit(hsrts_hook *hook, void *context);

enum {
    HSRTS_ALLOW_ARGUMENTS = 1 << 0,   /* without it, +RTS is an ordinary argument */
    HSRTS_ALLOW_ENVIRONMENT = 1 << 1, /* without it, $HSRTS is not read */
    HSRTS_ALLOW_INFO = 1 << 2,        /* --info, -? */
    HSRTS_ALLOW_WORKERS = 1 << 3,     /* -N */
    HSRTS_ALLOW_EVENTLOG = 1 << 4,    /* -l, -ol */
    HSRTS_ALLOW_SUMMARY = 1 << 5,     /* -s */
    HSRTS_ALLOW_DEBUG = 1 << 6,       /* -D */
    HSRTS_ALLOW_PATHS = 1 << 7,       /* naming a file to write: -olFILE, -sFILE */
    HSRTS_ALLOW_ALL = 0x7fffffff
};

/* Before the runtime starts: honour only these flags. Giving any other is an error. */
hsrts_status hsrts_allow_flags(unsigned allowed);

/* Tasks. The threaded flavours run them on -N threads, the others in line. */

/* The caller's storage, usually on the stack. It must stay in place from spawn to join. */
typedef struct hsrts_task {
    void *opaque[8];
} hsrts_task;

/* Starts body(argument), which may run at any time until the join returns. */
typedef void *hsrts_task_body(void *argument);
void hsrts_spawn(hsrts_task *task, hsrts_task_body *body, void *argument);

/* Returns the body's result. The spawner joins each of its tasks once, in any order. Other tasks
 * may run on this thread meanwhile, so hold no lock that a task takes. */
void *hsrts_join(hsrts_task *task);

/* Calls body on pieces of [begin, end) no longer than grain, and waits for them all. A grain of 0
 * picks one. The pieces depend on the arguments alone, never on the flavour or on -N. */
typedef void hsrts_loop_body(size_t begin, size_t end, void *context);
void hsrts_parallel_for(size_t begin, size_t end, size_t grain, hsrts_loop_body *body,
                        void *context);

/* The value of -N: how many threads run tasks, counting the caller. */
unsigned hsrts_workers(void);

/* Heap. As libc's functions, and not to be mixed with them. hsrts_realloc to size 0 returns an
 * empty block. The debug flavours report misuse and abort. */

void *hsrts_malloc(size_t size);
void *hsrts_calloc(size_t count, size_t size);
void *hsrts_realloc(void *block, size_t size);
void hsrts_free(void *block);

/* Checks every live and recently freed block now. */
hsrts_status hsrts_heap_check(void);

/* Eventlog, in GHC's format. Text is UTF-8, cut at 65535 bytes. */

/* Both do nothing unless hsrts_tracing(). */
void hsrts_trace(const char *message);
void hsrts_marker(const char *name);
int hsrts_tracing(void);

/* Where the log goes. Calls come one at a time from any thread, and must not use the runtime or
 * fork. open and write return 0 or an errno value; open and close may be null. Each open begins a
 * new log, and a child of fork gets an open of its own with no close before it. */
typedef struct hsrts_writer {
    int (*open)(void *context);
    int (*write)(void *context, const void *bytes, size_t size);
    void (*close)(void *context);
    void *context;
} hsrts_writer;

/* Copies writer for later logs; null restores the file. Invalid while a log is open. */
hsrts_status hsrts_eventlog_set_writer(const hsrts_writer *writer);

/* Opens a log in a started runtime, as -l does. */
hsrts_status hsrts_eventlog_start(void);

/* Hands every thread's events so far to the writer. */
hsrts_status hsrts_eventlog_flush(void);

/* Flushes and closes the log, as the last hsrts_exit does. */
hsrts_status hsrts_eventlog_stop(void);

#ifdef __cplusplus
}
#endif

#endif
