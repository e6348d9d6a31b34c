/* For writing a module. It calls the functions of hsrts.h as usual, but through slots that the
 * runtime fills in when it loads the module, so it has no link to any runtime. One binary loads
 * under every flavour and in a static host, and the same object can be linked into a host. See also
 * hsrts_records.h, for primitives, tables and requirements. */
#ifndef HSRTS_MODULE_H
#define HSRTS_MODULE_H

#include "hsrts_records.h"

/* Once in a module, before the other macros. All three are string literals. */
#define HSRTS_MODULE(name, version, doc)                                                           \
    HSRTS_UNIT(name);                                                                              \
    HSRTS_RECORD(HSRTS_KIND_MODULE, name, version, doc, 0, 0, 0)

/* In its place, in each other source file of the module that uses these macros. */
#define HSRTS_UNIT(name) static const char hsrts_unit[] = name

/* A file's entry point; they run in link order. It returns null, or why it failed:
 *     HSRTS_INIT { return NULL; }
 * The runtime cannot be called earlier, such as from a constructor. */
#define HSRTS_INIT                                                                                 \
    static const char *hsrts_unit_init(void);                                                      \
    HSRTS_RECORD(HSRTS_KIND_INIT, "", "", "", hsrts_unit_init, 0, 0);                              \
    static const char *hsrts_unit_init(void)

/* Runs when the module is unloaded, or when a later file's entry point fails. */
#define HSRTS_FINI                                                                                 \
    static void hsrts_unit_fini(void);                                                             \
    HSRTS_RECORD(HSRTS_KIND_FINI, "", "", "", hsrts_unit_fini, 0, 0);                              \
    static void hsrts_unit_fini(void)

/* A further feature that the module provides, besides its own name. */
#define HSRTS_FEATURE(name, version) HSRTS_RECORD(HSRTS_KIND_FEATURE, name, version, "", 0, 0, 0)

/* The module may be unloaded and reloaded. It runs from a private copy of its file. */
#define HSRTS_RELOADABLE HSRTS_RECORD(HSRTS_KIND_RELOADABLE, "", "", "", 0, 0, 0)

/* Each call has a slot and a record of its own, so a module asks only for what it uses. */
#define HSRTS_STUB(slot, name, type)                                                               \
    (__extension__({                                                                               \
        HSRTS_DEFINE(hsrts_slot, 0, HSRTS_KIND_STUB, #name "\0" type "\0", 0, 0, slot);            \
        (__typeof__(&name))hsrts_slot.head.function;                                               \
    }))

/* A static analyser would take every slot for null, so it sees ordinary calls. */
#ifndef __clang_analyzer__
#include "hsrts_stubs.h"
#endif

#endif
