/* Meeting what a descriptor asks for. Call these under the platform's lock. */
#ifndef RTS_MODULE_BIND_H
#define RTS_MODULE_BIND_H

#include "rts/module/registry.h"

/* The primitives that were not found, gathered so that all are reported at once. */
struct missing {
    char names[1600];
    size_t length, count;
};

/* Loads what the module's records require, and checks every interface. With `fill`, the records are
 * in memory and get their pointers; otherwise they are a file's, and nothing is written. */
hsrts_status bind_records(struct module *module, bool fill, struct missing *missing);
/* Fails if anything is missing. */
hsrts_status bind_report(const struct missing *missing);
hsrts_status bind_stub(const struct line *line, bool fill);

/* The first primitive or table of a name, once its module is running and it is seen to fit
 * `detail`, which may be NULL. */
hsrts_status bind_find(hsrts_kind kind, const char *name, const char *detail, struct entry **found);
/* NAME, or MODULE:NAME. It starts nothing, and records no error. */
struct entry *bind_find_qualified(hsrts_kind kind, const char *name);

#endif
