hsrts(3) "soflav @VERSION@"

# NAME

hsrts - small C runtime in flavours: tasks, a checked heap, an eventlog and modules

# SYNOPSIS

```
#include <hsrts.h>

void hsrts_init(int *argc, char ***argv);
hsrts_status hsrts_try_init(int *argc, char ***argv);
void hsrts_exit(void);
const char *hsrts_flavour(void);
hsrts_status hsrts_supports(hsrts_feature feature);
const char *hsrts_error(void);

void hsrts_spawn(hsrts_task *task, hsrts_task_body *body,
                 void *argument);
void *hsrts_join(hsrts_task *task);
void hsrts_parallel_for(size_t begin, size_t end, size_t grain,
                        hsrts_loop_body *body, void *context);

void *hsrts_malloc(size_t size);
void hsrts_free(void *block);
hsrts_status hsrts_heap_check(void);

void hsrts_trace(const char *message);

hsrts_status hsrts_load(const char *file, unsigned flags);
hsrts_function *hsrts_primitive(const char *name, const char *type);
```

Link with *soflav cc -lHSrts*. These are the main functions; the header
describes them all.

# DESCRIPTION

libHSrts is the runtime that comes with *soflav*(1). It does not run Haskell.
Every flavour exports every function. *thr*, *thr_l* and *thr_debug* have
threads; *debug* and *thr_debug* check the heap; those two, *l* and *thr_l* have
the eventlog.

## Lifecycle

*hsrts_init* reads *$HSRTS*, removes the runtime's flags from the arguments,
which may be null, and starts the runtime. It ends the process on an error,
where *hsrts_try_init* returns. Calls nest, and the last *hsrts_exit* stops the
runtime. *hsrts_flavour* names the loaded flavour, and needs no init.

## Tasks

*hsrts_spawn* starts _body_(_argument_), and *hsrts_join* returns its result.
The spawner joins each task once, and _task_ stays in place until then. A join
may run other tasks, so hold no lock across it that a task takes. Unthreaded
flavours run tasks in line. *hsrts_parallel_for* calls _body_ on pieces of the
range no longer than _grain_, or of a size it picks for 0, and waits for them.

## Heap

The functions act as libc's, and must not be mixed with them. The debug flavours
abort on an overrun, a write after free or a bad free, and list leaks at the
last exit. *hsrts_heap_check* checks every block now.

## Eventlog

*hsrts_trace* adds a message to a log in GHC's format. It does nothing while no
log is open.

## Modules

*hsrts_load* checks a module's file, loads it and runs its entry points, once.
*hsrts_primitive* finds a function by name and checks its type, such as
"long (long, long)". Authors include *hsrts_module.h*, and hosts *hsrts_host.h*.

# FLAGS

Flags come from *$HSRTS*, then from the arguments between *+RTS* and *-RTS*.
*--RTS* or *--* ends them for good. A set-id program ignores the variable and
refuses the arguments.

*--info*, *-?*
	Describe the runtime, or list the flags, and exit.

*-s*[_FILE_]
	Print a summary at the last exit.

*-N*[_COUNT_]
	Run tasks on 1 (the default) to 1024 threads. With no count, follow CPU
	affinity and cgroup quotas.

*-maxN*[_COUNT_]
	As a bare *-N*, but at most _COUNT_ threads.

*-l*[_CLASSES_]
	Log events: *s* tasks, *u* user, *a* all. *-l-au* logs user events alone.

*-ol* _FILE_
	With *-l*, write _FILE_ instead of _PROGRAM_.eventlog.

*-Ds*, *-DS*
	Print each task; check the whole heap at each allocation and free.

# RETURN VALUE

An *hsrts_status* is *HSRTS_OK* on success. After a failure, *hsrts_error* says
why, for the calling thread. A feature that the flavour lacks gives
*HSRTS_UNSUPPORTED*, and the message names a flavour that has it.

# ENVIRONMENT

*HSRTS*
	Flags, as above.

*HSRTS_MODULE_PATH*
	Directories in which to look for modules.

*HSRTS_LIBRARIES*
	Further modules in which to look for a host's primitives, joined by colons.

*HSRTS_IGNORE_LIBRARIES*
	If 1, ignore the list of such modules that the host records.

# EXAMPLES

```
#include <hsrts.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    hsrts_init(&argc, &argv);
    puts(hsrts_flavour());
    hsrts_exit();
}
```

Built with *soflav cc main.c -lHSrts -Wl,--flavour=thr*, this prints "thr".

# SEE ALSO

*soflav*(1), *soflav-wrapper*(1)
