#include "rts/module/host.h"

#include "rts/module/bind.h"
#include "rts/module/load.h"
#include "rts/module/module.h"
#include "rts/module/search.h"
#include "rts/report.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct announcement {
    struct announcement *next;
    struct span records;
};

/* Constructors run under the system loader's lock, so hsrts_register must not wait for ours. */
static _Atomic(struct announcement *) announced;

void hsrts_register(void *start, void *stop)
{
    struct span records = platform_keep_records(start, stop);
    if (!records.size)
        return;
    struct announcement *announcement = malloc(sizeof *announcement);
    if (!announcement)
        report_abort("out of memory");
    *announcement = (struct announcement){atomic_load(&announced), records};
    while (!atomic_compare_exchange_weak(&announced, &announcement->next, announcement))
        continue;
}

static hsrts_status add_linked(const char *name, struct span records)
{
    struct module *module = module_add(name, "");
    if (!module)
        return HSRTS_FAILED;
    module->records = records;
    return module_publish(module);
}

static hsrts_status take_in(struct span records)
{
    for (const struct module *module = module_first(); module; module = module->next)
        if (module->records.start == records.start)
            return HSRTS_OK; /* each source file announces the same section */
    hsrts_status status = records_check(records, "the host");
    status = status ? status : add_linked("", records);
    struct span rest = records;
    for (struct line line; !status && records_next(&rest, &line);) {
        if (line.kind == HSRTS_KIND_STUB)
            status = bind_stub(&line, true);
        else if (line.kind == HSRTS_KIND_MODULE)
            status = add_linked(line.name, records);
    }
    return status;
}

hsrts_status host_enter(void)
{
    platform_lock();
    hsrts_status status = HSRTS_OK;
    /* Latest first, which puts the program ahead of the libraries that it links. */
    struct announcement *list = atomic_load(&announced) ? atomic_exchange(&announced, NULL) : NULL;
    while (list) {
        struct announcement first = *list;
        free(list);
        list = first.next;
        hsrts_status taken = take_in(first.records);
        status = taken ? taken : status;
    }
    return status;
}

hsrts_status host_leave(hsrts_status status)
{
    platform_unlock();
    return status;
}

struct module *host_current_owner(void)
{
    static struct module *host;
    if (!host && (host = module_add("", "")))
        host->state = ACTIVE;
    return load_current() ? load_current() : host;
}

static bool is_waiting_host(const struct module *module)
{
    return !*module->name && module->state == DORMANT;
}

static hsrts_status load_library(const char *file, size_t length)
{
    char name[PATH_LIMIT];
    snprintf(name, sizeof name, "%.*s", (int)length, file);
    hsrts_status status = load_file(name, 0);
    return status ? report_fail(status, "a library of primitives: %s", hsrts_error()) : HSRTS_OK;
}

static hsrts_status load_recorded_libraries(void)
{
    const char *ignore = search_setting("HSRTS_IGNORE_LIBRARIES"), *only = NULL;
    if (ignore && *ignore && strcmp(ignore, "0") != 0)
        return HSRTS_OK;
    for (const struct module *host = module_first(); host && !only; host = host->next) {
        const hsrts_record *own =
            *host->name ? NULL : records_find(host->records, HSRTS_KIND_OWN_LIBRARIES).record;
        only = own ? own->unit : NULL;
    }
    hsrts_status status = HSRTS_OK;
    for (const struct module *host = module_first(); host; host = host->next) {
        struct span rest = is_waiting_host(host) ? host->records : (struct span){0};
        for (struct line line; !status && records_next(&rest, &line);)
            if (line.kind == HSRTS_KIND_LIBRARY && (!only || line.record->unit == only))
                status = load_library(line.name, strlen(line.name));
    }
    return status;
}

static hsrts_status start_hosts(void)
{
    static bool added;
    hsrts_status status = added ? HSRTS_OK : search_each_field("HSRTS_LIBRARIES", load_library);
    added = !status;
    status = status ? status : load_recorded_libraries();
    struct missing missing = {0};
    for (struct module *host = module_first(); host && !status; host = host->next)
        status = is_waiting_host(host) ? bind_records(host, true, &missing) : HSRTS_OK;
    status = status ? status : bind_report(&missing);
    for (struct module *host = module_first(); host && !status; host = host->next)
        host->state = *host->name ? host->state : ACTIVE;
    return status;
}

hsrts_status modules_start(void)
{
    static bool starting; /* a module's entry point may call hsrts_init too */
    hsrts_status status = host_enter();
    if (status || starting)
        return host_leave(status);
    starting = true;
    status = start_hosts();
    starting = false;
    return host_leave(status);
}

void modules_visit_roots(root_visitor *visitor, void *context)
{
    host_enter();
    for (const struct module *module = module_first(); module; module = module->next) {
        struct span rest = module->records;
        for (struct line line; module_next_line(module, &rest, &line);)
            if (line.kind == HSRTS_KIND_ROOT)
                visitor(line.record->data, line.record->number, context);
    }
    host_leave(HSRTS_OK);
}
