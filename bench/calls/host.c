/* host ROOT COUNT: with COUNT plugins loaded, prints "CALL|NANOSECONDS" of processor time for each
 * call, and "CALL:PEER|NANOSECONDS" for its peer in the C library. */
#include "../modules/names.h"

#include <dlfcn.h>
#include <err.h>
#include <hsrts.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    LEAST_CALLS = 10000
};

static struct plugin {
    char name[32], own[32], qualified[32], feature[32], *path;
    void *address, *block;
} * plugins;
static long count, visits;
static double started;

static double nanoseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void report(const char *title, double start, long units)
{
    printf("%s|%.0f\n", title, (nanoseconds() - start) / (double)units);
}

static void require(int succeeded, const char *title)
{
    if (!succeeded)
        errx(1, "%s: %s", title, hsrts_error());
}

/* `succeeded` is an expression, in which P is the plugin whose turn it is. */
#define P (plugins[turn % count])
#define TIME(title, calls, units, succeeded)                                                       \
    started = nanoseconds();                                                                       \
    for (long turn = 0; turn < (calls); turn++)                                                    \
        require(!!(succeeded), title);                                                             \
    report(title, started, units)
#define EACH(title, succeeded) TIME(title, count, count, succeeded)
#define OFTEN(title, succeeded) TIME(title, LEAST_CALLS, LEAST_CALLS, succeeded)
#define FEW(title, succeeded) TIME(title, 10, 10, succeeded)
#define ONCE(title, succeeded) TIME(title " (an item)", 1, count, succeeded)

static void hook(void *context)
{
    (void)context;
    visits++;
}

static void visit(const hsrts_item *item, void *context)
{
    (void)item;
    hook(context);
}

static void hook_for_libc(void)
{
}

static int discard(void *context, const void *bytes, size_t size)
{
    (void)context, (void)bytes, (void)size;
    return 0;
}

static void time_lifecycle(void)
{
    const hsrts_writer writer = {.write = discard};
    OFTEN("allow_flags", !hsrts_allow_flags(HSRTS_ALLOW_ALL));
    OFTEN("eventlog_set_writer", !hsrts_eventlog_set_writer(&writer));
    TIME("init and exit", 100, 100, (hsrts_init(NULL, NULL), hsrts_exit(), 1));
    hsrts_init(NULL, NULL);
    OFTEN("try_init and exit, nested", !hsrts_try_init(NULL, NULL) && (hsrts_exit(), 1));
    OFTEN("flavour, workers and error", hsrts_flavour() && hsrts_workers() && hsrts_error());
    OFTEN("supports", !hsrts_supports(HSRTS_THREADS));
    EACH("at_exit", !hsrts_at_exit(hook, NULL));
    EACH("at_exit:atexit", !atexit(hook_for_libc));
    TIME("eventlog_start and stop", 100, 100, !hsrts_eventlog_start() && !hsrts_eventlog_stop());
    require(!hsrts_eventlog_start(), "eventlog_start");
    OFTEN("marker", (hsrts_marker("sixteen letters."), hsrts_tracing()));
    OFTEN("marker and eventlog_flush", (hsrts_marker("one"), !hsrts_eventlog_flush()));
    require(!hsrts_eventlog_stop(), "eventlog_stop");
}

static void time_heap(void)
{
    EACH("calloc", P.block = hsrts_calloc(4, 8));
    EACH("realloc", P.block = hsrts_realloc(P.block, 200));
    ONCE("heap_check", !hsrts_heap_check());
    for (long i = 0; i < count; i++)
        hsrts_free(plugins[i].block);
    EACH("calloc:calloc", P.block = calloc(4, 8));
    EACH("realloc:realloc", P.block = realloc(P.block, 200));
}

static void time_lookups(void)
{
    Dl_info found;
    OFTEN("primitive", P.address = (void *)hsrts_primitive(P.own, "long (void)"));
    OFTEN("primitive:dlsym", dlsym(RTLD_DEFAULT, "hsrts_init"));
    OFTEN("primitive, a name that all share", hsrts_primitive(P.qualified, "long (void)"));
    OFTEN("table", hsrts_table(P.name, "long (*run)(void);"));
    OFTEN("require, loaded", !hsrts_require(P.name, "1.0"));
    OFTEN("provided", hsrts_provided(P.name));
    OFTEN("doc", hsrts_doc(P.own));
    OFTEN("module_is_static", hsrts_module_is_static(P.name) == 0);
    OFTEN("module_at", hsrts_module_at(P.address));
    FEW("module_at:dladdr", dladdr(P.address, &found));
    ONCE("list", (hsrts_list(visit, NULL), 1));
}

static void time_changes(void)
{
    EACH("after_load", !hsrts_after_load(P.feature, hook, NULL));
    EACH("provide", !hsrts_provide(P.feature, "1"));
    EACH("after_load, one feature", !hsrts_after_load("awaited", hook, NULL));
    visits = 0;
    ONCE("provide, running its hooks", !hsrts_provide("awaited", "1") && visits == count);
    EACH("path_add", !hsrts_path_add(P.path));
    FEW("reload", !hsrts_reload(P.name));
    FEW("unload", !hsrts_unload(P.name));
    for (long turn = 0; turn < 10; turn++)
        require((P.block = dlopen(P.path, RTLD_NOW)) != NULL, "dlopen");
    FEW("unload:dlclose", !dlclose(P.block));
    ONCE("exit, running its hooks", (hsrts_exit(), 1));
}

int main(int argc, char **argv)
{
    count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (count < 10 || count > LEAST_CALLS || !(plugins = calloc((size_t)count, sizeof *plugins)))
        errx(2, "usage: host ROOT COUNT");
    for (long turn = 0; turn < count; turn++) {
        snprintf(P.name, sizeof P.name, NAME_FORMAT, turn);
        snprintf(P.own, sizeof P.own, NAME_FORMAT "_own", turn);
        snprintf(P.qualified, sizeof P.qualified, NAME_FORMAT ":run", turn);
        snprintf(P.feature, sizeof P.feature, NAME_FORMAT "_extra", turn);
        require(asprintf(&P.path, FILE_FORMAT, argv[1], turn % DIRECTORIES, turn) > 0, "asprintf");
    }
    time_lifecycle();
    time_heap();
    EACH("inspect", !hsrts_inspect(P.path, visit, NULL));
    EACH("load, reloadable", !hsrts_load(P.path, 0));
    time_lookups();
    time_changes();
    return 0;
}
