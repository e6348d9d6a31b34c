/* libHSrts, the bundled runtime: lifecycle and +RTS flags, fork-join tasks, a heap, an
 * eventlog and modules. It does not run Haskell. Every flavour exports every function here.
 * Constants and structure layouts are part of the ABI and never change. The manual is
 * docs/runtime.md. */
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
    HSRTS_ANSWERED = 4,    /* --info or -? was printed, and the runtime was not started */

    HSRTS_NOT_FOUND = 5,   /* no such module, primitive or table */
    HSRTS_CANNOT_OPEN = 6, /* the file cannot be read */
    HSRTS_NOT_A_MODULE = 7,
    HSRTS_DAMAGED = 8, /* truncated, or not well formed */
    HSRTS_WRONG_MACHINE = 9,
    HSRTS_WRONG_VERSION = 10,
    HSRTS_WRONG_INTERFACE = 11,      /* compiled against another table than the one that is here */
    HSRTS_WRONG_IMPLEMENTATION = 12, /* a pinned digest differs */
    HSRTS_UNRESOLVED = 13,           /* a C symbol, a library or a primitive is missing */
    HSRTS_CYCLE = 14,
    HSRTS_INIT_FAILED = 15,
    HSRTS_IN_USE = 16 /* the name is taken, or the module cannot be unloaded */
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

/* Modules. Authors include hsrts_module.h and hosts hsrts_host.h; the manual is docs/modules.md.
 * In every name, a hyphen and an underscore are the same. Text that is returned stays valid until
 * its module is unloaded. */

/* Appends to the load path, which starts as $HSRTS_MODULE_PATH. */
hsrts_status hsrts_path_add(const char *directory);

enum {
    HSRTS_SHARE_NAMES = 1 /* later modules see this one's C names, as a toplevel's phrases do */
};

/* Checks a file, then loads it and runs its entry points, once. A name with no slash is looked for
 * on the load path. The extension may be left out. */
hsrts_status hsrts_load(const char *file, unsigned flags);

/* Makes sure of a feature, loading the module of that name if need be. version is null for any,
 * "1.2" for 1.2 or a later 1.x, or "=1.2" for exactly that. Other text is HSRTS_INVALID. */
hsrts_status hsrts_require(const char *feature, const char *version);
hsrts_status hsrts_provide(const char *feature, const char *version);

/* The feature's version, or null if it is not provided now. */
const char *hsrts_provided(const char *feature);

/* Runs hook each time the feature is provided, and at once if it is already. */
hsrts_status hsrts_after_load(const char *feature, hsrts_hook *hook, void *context);

/* For HSRTS_RELOADABLE modules that nothing else uses. If a reload fails, the old one stays. */
hsrts_status hsrts_unload(const char *module);
hsrts_status hsrts_reload(const char *module);

/* The primitive NAME or MODULE:NAME, to be cast to its type; or null. Unless it is null, type is
 * checked: "long (long, long)". The host's come first, then the modules' in load order. */
typedef void hsrts_function(void);
hsrts_function *hsrts_primitive(const char *name, const char *type);

/* An exported table whose slots start with these, or null. See HSRTS_TABLE. */
const void *hsrts_table(const char *name, const char *slots);

typedef enum hsrts_kind {
    /*                            name       detail */
    HSRTS_KIND_MODULE = 1,    /* module     version */
    HSRTS_KIND_FEATURE = 2,   /* feature    version */
    HSRTS_KIND_PRIMITIVE = 3, /* primitive  type */
    HSRTS_KIND_EXPORT = 4,    /* table      slots */
    HSRTS_KIND_REQUIRE = 5,   /* feature    version */
    HSRTS_KIND_IMPORT = 6,    /* table      slots */
    HSRTS_KIND_USE = 7,       /* primitive  type */
    HSRTS_KIND_STUB = 8,      /* function   type */
    HSRTS_KIND_PIN = 9,       /* module     digest */
    HSRTS_KIND_NEEDS = 10,    /* hsrts_feature */
    HSRTS_KIND_INIT = 11,
    HSRTS_KIND_FINI = 12,
    HSRTS_KIND_ROOT = 13, /* variable */
    HSRTS_KIND_RELOADABLE = 14,
    HSRTS_KIND_LIBRARY = 15, /* file */
    HSRTS_KIND_OWN_LIBRARIES = 16
} hsrts_kind;

/* One line of a module's descriptor. No text is null. */
typedef struct hsrts_item {
    hsrts_kind kind;
    const char *name, *detail, *doc;
    const char *module; /* "" for the host */
    const char *file;   /* "" if it is linked into the host */
    /* Of an interface; for hsrts_inspect's HSRTS_KIND_MODULE, of the implementation; else "". */
    char digest[17];
} hsrts_item;

/* The item is valid during the call. */
typedef void hsrts_visitor(const hsrts_item *item, void *context);

/* Visits a file's descriptor, the module first, without running any of it. The file is found as by
 * hsrts_load. */
hsrts_status hsrts_inspect(const char *file, hsrts_visitor *visitor, void *context);

/* Visits the modules, features, primitives and tables that are here, in load order: a module
 * follows those that it was loaded with because it requires them. */
void hsrts_list(hsrts_visitor *visitor, void *context);

/* The doc string of a primitive, else of a module; or null. */
const char *hsrts_doc(const char *name);

/* The loaded module whose code or data holds an address, or null. */
const char *hsrts_module_at(const void *address);

/* 1 if the module is linked into the host, 0 if it was loaded from a file, -1 if it is not here. */
int hsrts_module_is_static(const char *module);

/* hsrts_host.h calls this, to announce the descriptors that are linked into a program or library.
 */
void hsrts_register(void *start, void *stop);

#ifdef __cplusplus
}
#endif

#endif
