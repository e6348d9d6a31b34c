/* host METHOD ROOT COUNT: loads and initialises COUNT plugins, and prints the microseconds for one.
 * For the methods stub and plt, ROOT is a library, and it prints the nanoseconds for one call.
 * Every method runs in this one program, so each starts with the same libraries loaded. */
#include "names.h"

#include <dlfcn.h>
#include <err.h>
#include <hsrts.h>
#include <ltdl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tcl/tcl.h>
#include <time.h>

static Tcl_Interp *interpreter;
static void *volatile spacer;

/* Processor time, which other work on the machine disturbs least. All files are in memory. */
static double microseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

/* The floor: the same files as checked_load, with no look-up and no entry point. */
static void dlopen_load(const char *name, const char *path)
{
    if (!dlopen(path, RTLD_NOW | RTLD_LOCAL))
        errx(1, "%s: %s", name, dlerror());
}

static void checked_load(const char *name, const char *path)
{
    if (hsrts_load(path, 0))
        errx(1, "%s: %s", name, hsrts_error());
}

static void require_add(const char *directory)
{
    if (hsrts_path_add(directory))
        errx(1, "%s", hsrts_error());
}

static void require_load(const char *name, const char *path)
{
    if (hsrts_require(name, NULL))
        errx(1, "%s: %s", path, hsrts_error());
}

static void ltdl_add(const char *directory)
{
    if (lt_dladdsearchdir(directory))
        errx(1, "%s", lt_dlerror());
}

static void ltdl_load(const char *name, const char *path)
{
    lt_dlhandle handle = lt_dlopenext(name);
    int (*init)(void) = handle ? (int (*)(void))lt_dlsym(handle, "plugin_init") : NULL;
    if (!init || init())
        errx(1, "%s did not start", path);
}

static void tcl_add(const char *directory)
{
    Tcl_SetVar(interpreter, "auto_path", directory, TCL_APPEND_VALUE | TCL_LIST_ELEMENT);
}

static void tcl_load(const char *name, const char *path)
{
    if (!Tcl_PkgRequire(interpreter, name, NULL, 0))
        errx(1, "%s: %s", path, Tcl_GetStringResult(interpreter));
}

static const struct method {
    const char *name;
    void (*add)(const char *directory);
    void (*load)(const char *name, const char *path);
} methods[] = {
    {"dlopen", NULL, dlopen_load},
    {"load", NULL, checked_load},
    {"require", require_add, require_load},
    {"ltdl", ltdl_add, ltdl_load},
    {"tcl", tcl_add, tcl_load},
};

static double loads_time(const struct method *method, const char *root, long count)
{
    char name[NAME_SIZE], path[NAME_SIZE];
    double start = microseconds();
    for (long i = 0; method->add && i < DIRECTORIES; i++) {
        snprintf(path, sizeof path, DIRECTORY_FORMAT, root, i);
        method->add(path);
    }
    for (long i = 0; i < count; i++) {
        snprintf(name, sizeof name, NAME_FORMAT, i);
        snprintf(path, sizeof path, FILE_FORMAT, root, i % DIRECTORIES, i);
        method->load(name, path);
        /* The loader walks all its records at each load. Evenly spaced ones can share cache sets,
         * which doubles the time of whichever method is unlucky, so the spacing is varied. */
        spacer = malloc(24 + 16 * (size_t)(i % 7));
    }
    return (microseconds() - start) / (double)count;
}

static double calls_time(long (*calls_make)(long), long count)
{
    double start = microseconds();
    if (!calls_make || calls_make(count) != count)
        errx(1, "the calls were not made");
    return (microseconds() - start) * 1e3 / (double)count;
}

static double method_time(const char *name, const char *root, long count)
{
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++)
        if (!strcmp(name, methods[i].name))
            return loads_time(&methods[i], root, count);
    if (!strcmp(name, "plt"))
        return calls_time((long (*)(long))dlsym(dlopen(root, RTLD_NOW), "calls_make"), count);
    checked_load(name, root);
    return calls_time((long (*)(long))hsrts_primitive("calls_make", NULL), count);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(2, "usage: host METHOD ROOT COUNT");
    hsrts_init(NULL, NULL);
    Tcl_FindExecutable(argv[0]);
    interpreter = Tcl_CreateInterp();
    if (lt_dlinit() || Tcl_Init(interpreter) != TCL_OK)
        errx(1, "cannot start libltdl and Tcl");
    /* Tcl is spared the search of its own directories. */
    Tcl_SetVar(interpreter, "auto_path", "", 0);
    Tcl_Eval(interpreter, "package unknown ::tclPkgUnknown; source $tcl_library/package.tcl");
    printf("%.2f\n", method_time(argv[1], argv[2], strtol(argv[3], NULL, 10)));
    return 0;
}
