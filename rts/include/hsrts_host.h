/* For a program or library that hosts modules. Including it announces every descriptor that is
 * linked into the same file: the host's own primitives and tables (see hsrts_records.h), and
 * modules that are linked statically. hsrts_init then loads what the host requires, and reports all
 * missing primitives at once. */
#ifndef HSRTS_HOST_H
#define HSRTS_HOST_H

#include "hsrts_records.h"

/* A module in which to look for primitives, found as by hsrts_load. A library that says this passes
 * it on to the programs that link it. $HSRTS_LIBRARIES adds to the list at launch, and
 * HSRTS_IGNORE_LIBRARIES=1 ignores the recorded one. */
#define HSRTS_LIBRARY(file) HSRTS_RECORD(HSRTS_KIND_LIBRARY, file, "", "", 0, 0, 0)

/* Only this source file's HSRTS_LIBRARY lines count, and none that are passed on. */
#define HSRTS_OWN_LIBRARIES HSRTS_RECORD(HSRTS_KIND_OWN_LIBRARIES, "", "", "", 0, 0, 0)

static const char hsrts_unit[] __attribute((unused)) = "";

#ifdef _WIN32
/* The bounds cannot be weak in a PE file, so padding makes sure that the section exists. */
static char hsrts_padding[8] __attribute((section(HSRTS_SECTION), used, aligned(8)));
#define HSRTS_BOUND
#else
#define HSRTS_BOUND __attribute((weak, visibility("hidden")))
#endif

extern char hsrts_records_start[] __asm__("__start_" HSRTS_SECTION) HSRTS_BOUND;
extern char hsrts_records_stop[] __asm__("__stop_" HSRTS_SECTION) HSRTS_BOUND;

__attribute((constructor(101))) static void hsrts_announce(void)
{
    hsrts_register(hsrts_records_start, hsrts_records_stop);
}

#endif
