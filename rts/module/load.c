#include "rts/module/load.h"

#include "rts/heap.h"
#include "rts/lifecycle.h"
#include "rts/module/bind.h"
#include "rts/module/matching.h"
#include "rts/module/search.h"
#include "rts/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEPTH_LIMIT = 100
};

static struct module *current;
static unsigned depth;

struct module *load_current(void)
{
    return current;
}

struct entry *load_find_feature(const char *name)
{
    struct entry *entry = entry_find(HSRTS_KIND_MODULE, name, NULL);
    return entry ? entry : entry_find(HSRTS_KIND_FEATURE, name, NULL);
}

void load_run_hooks(const char *feature)
{
    const struct entry *hook = entry_find(KIND_HOOK, feature, NULL);
    /* Hooks that are added from here on run as they are added. */
    uint64_t last = hook ? hook->older->serial : 0;
    while (hook && hook->serial <= last) {
        uint64_t serial = hook->serial, removed = entries_removed();
        ((hsrts_hook *)hook->function)(hook->data);
        /* It may have removed itself, or others. */
        if (entries_removed() != removed)
            hook = entry_find(KIND_HOOK, feature, NULL);
        while (hook && hook->serial <= serial)
            hook = entry_find(KIND_HOOK, feature, hook);
    }
}

static void log_event(const char *what, const struct module *module)
{
    if (!hsrts_tracing())
        return;
    char text[PATH_LIMIT];
    snprintf(text, sizeof text, "module %s: %s %s", what, module->name, module->file);
    hsrts_trace(text);
}

/* Drops what the rest of the runtime holds of a module: exit hooks, and the names of call sites. */
static void forget_code(const struct module *module)
{
    struct span extent = module->mapping.extent;
    lifecycle_forget_hooks(module, extent.start, extent.size);
    heap_forget_code(extent.start, extent.size);
}

static hsrts_status enter(struct module *module)
{
    module->state = LOADING;
    module->loader = current;
    lifecycle_set_hook_owner(current = module);
    return ++depth > DEPTH_LIMIT
               ? report_fail(HSRTS_INVALID, "modules require one another more than %d deep",
                             DEPTH_LIMIT)
               : HSRTS_OK;
}

static hsrts_status leave(struct module *module, hsrts_status status)
{
    lifecycle_set_hook_owner(current = module->loader);
    depth--;
    return status ? report_fail(status, "%s: %s", *module->file ? module->file : module->name,
                                hsrts_error())
                  : HSRTS_OK;
}

static hsrts_status fail_cycle(const struct module *module)
{
    report_fail(HSRTS_CYCLE, "%s", module->name);
    for (const struct module *link = current; link; link = link == module ? NULL : link->loader)
        report_fail(HSRTS_CYCLE, "%s -> %s", link->name, hsrts_error());
    return report_fail(HSRTS_CYCLE, "modules require one another in a cycle: %s", hsrts_error());
}

/* In reverse link order, for the units before the one whose entry point `failed`, or for all. */
static void run_finalisers(const struct module *module, struct span rest,
                           const hsrts_record *failed)
{
    for (struct line line; module_next_line(module, &rest, &line) && line.record != failed;) {
        if (line.kind != HSRTS_KIND_FINI || (failed && line.record->unit == failed->unit))
            continue;
        run_finalisers(module, rest, failed);
        line.record->function();
        return;
    }
}

static hsrts_status run_entry_points(const struct module *module)
{
    struct span rest = module->records;
    for (struct line line; module_next_line(module, &rest, &line);) {
        const char *why =
            line.kind == HSRTS_KIND_INIT ? ((const char *(*)(void))line.record->function)() : NULL;
        if (!why)
            continue;
        char message[1024];
        snprintf(message, sizeof message, "%s", why);
        run_finalisers(module, module->records, line.record);
        return report_fail(HSRTS_INIT_FAILED, "its entry point failed: %s", message);
    }
    return HSRTS_OK;
}

static hsrts_status bind_all(struct module *module, bool fill)
{
    struct missing missing;
    missing.length = missing.count = 0;
    hsrts_status status = bind_records(module, fill, &missing);
    return status ? status : bind_report(&missing);
}

hsrts_status load_start(struct module *module)
{
    struct entry **published = module->last_entry;
    hsrts_status status = enter(module);
    mapping_set_writable(&module->mapping, true);
    status = status ? status : bind_all(module, true);
    mapping_set_writable(&module->mapping, false);
    status = leave(module, status ? status : run_entry_points(module));
    module->state = status ? DORMANT : ACTIVE;
    if (status) {
        entries_truncate(module, published);
        forget_code(module);
        return status;
    }
    log_event("loaded", module);
    module->user_count++; /* so that no hook unloads it under us */
    for (const struct entry *entry = module->entries; entry; entry = entry->next_owned)
        if (entry->kind == HSRTS_KIND_MODULE || entry->kind == HSRTS_KIND_FEATURE)
            load_run_hooks(entry->name);
    module->user_count--;
    return HSRTS_OK;
}

/* False if the system keeps it mapped. */
static bool discard(struct module *module)
{
    forget_code(module);
    /* Its entry point loaded a module that now points into it. */
    if (module->user_count) {
        module_withdraw(module);
        return false;
    }
    struct mapping mapping = module->mapping;
    module_remove(module);
    return !mapping.handle || mapping_close(&mapping);
}

/* Everything is checked against the file's own descriptor before any of it is mapped. */
static hsrts_status check_and_map(struct module *module, struct candidate *candidate)
{
    module->records = candidate->image.records;
    hsrts_status status = enter(module);
    if (!status &&
        !entry_add(module, HSRTS_KIND_MODULE, module->name, candidate->module.detail, ""))
        status = HSRTS_FAILED;
    status = leave(module, status ? status : bind_all(module, false));
    module->records = (struct span){0};
    entries_truncate(module, &module->entries);
    if (!status)
        status =
            mapping_open(&module->mapping, &candidate->image, module->flags & HSRTS_SHARE_NAMES);
    if (!status)
        status = module_note_mapping(module);
    if (!status)
        status = records_check(module->mapping.records, module->file);
    if (!status)
        module->records = module->mapping.records;
    return status;
}

static hsrts_status load_candidate(struct candidate *candidate, unsigned flags)
{
    const struct identity *identity = &candidate->image.identity;
    const struct entry *known = entry_find(HSRTS_KIND_MODULE, candidate->module.name, NULL);
    if (known && known->owner->state == LOADING)
        return fail_cycle(known->owner);
    if (known && known->owner->identity.inode == identity->inode &&
        known->owner->identity.device == identity->device && *known->owner->file)
        return HSRTS_OK;
    if (known)
        return report_fail(HSRTS_IN_USE, "%s: a module called %s is already here, from %s",
                           candidate->path, known->name,
                           *known->owner->file ? known->owner->file : "the host");
    const char *full_path = candidate->image.full_path;
    struct module *module =
        module_add(candidate->module.name, full_path ? full_path : candidate->path);
    if (!module)
        return HSRTS_FAILED;
    module->identity = *identity;
    module->flags = flags;
    hsrts_status status = check_and_map(module, candidate);
    status = status ? status : module_publish(module);
    status = status ? status : load_start(module);
    if (status)
        discard(module);
    return status;
}

static bool provides(const struct candidate *candidate, const char *feature)
{
    struct span rest = candidate->image.records;
    for (struct line line; records_next(&rest, &line);)
        if (line.kind <= HSRTS_KIND_FEATURE && name_equal(line.name, feature))
            return true;
    return false;
}

/* With `is_feature`, the file must provide the feature that it is named for. */
static hsrts_status find_and_load(const char *file, const char *version, unsigned flags,
                                  bool is_feature)
{
    struct candidate *candidate = malloc(sizeof *candidate);
    if (!candidate)
        return out_of_memory();
    hsrts_status status = search_open(candidate, file, version);
    if (!status) {
        status = is_feature && !provides(candidate, file)
                     ? report_fail(HSRTS_NOT_FOUND, "%s is the module %s, and does not provide %s",
                                   candidate->path, candidate->module.name, file)
                     : load_candidate(candidate, flags);
        image_close(&candidate->image);
    }
    free(candidate);
    return status;
}

hsrts_status load_file(const char *file, unsigned flags)
{
    if (flags & ~(unsigned)HSRTS_SHARE_NAMES)
        return report_fail(HSRTS_INVALID, "%s: this runtime does not know the flags %#x", file,
                           flags);
    const struct entry *known = entry_find(HSRTS_KIND_MODULE, file, NULL);
    return known ? load_require(file, NULL, NULL) : find_and_load(file, NULL, flags, false);
}

hsrts_status load_require(const char *feature, const char *version, struct module *user)
{
    if (version && *version && !version_is_well_formed(version))
        return report_fail(HSRTS_INVALID,
                           "%s is required in '%s', which is not a version; write 1.2 for that or "
                           "a later 1.x, or =1.2",
                           feature, version);
    struct entry *entry = load_find_feature(feature);
    if (!entry) {
        if (platform_is_path(feature))
            return report_fail(HSRTS_INVALID, "%s is a path, not a feature; use hsrts_load",
                               feature);
        hsrts_status status = find_and_load(feature, version, 0, true);
        if (status || !(entry = load_find_feature(feature)))
            return status;
    }
    struct module *owner = entry->owner;
    if (owner->state == LOADING && *owner->name)
        return owner == user && entry->kind == HSRTS_KIND_FEATURE ? HSRTS_OK : fail_cycle(owner);
    if (!version_satisfies(entry->detail, version))
        return report_fail(HSRTS_WRONG_VERSION, "%s is here in version %s, but %s is required",
                           feature, entry->detail, version);
    hsrts_status status = owner->state == DORMANT && *owner->name ? load_start(owner) : HSRTS_OK;
    return status ? status : module_note_need(user, owner);
}

static const char *first_user_of(const struct module *module)
{
    for (const struct module *user = module_first(); user; user = user->next)
        for (size_t i = 0; i < user->need_count; i++)
            if (user->needs[i] == module)
                return *user->name ? user->name : "the host";
    return "the load that is under way";
}

/* Stops a module that may be unloaded. It stays mapped, but nothing can find it. */
static hsrts_status stop(const char *name, struct module **stopped)
{
    const struct entry *entry = entry_find(HSRTS_KIND_MODULE, name, NULL);
    if (!entry)
        return report_fail(HSRTS_NOT_FOUND, "no module called %s is loaded", name);
    struct module *module = entry->owner;
    if (!*module->file)
        return report_fail(HSRTS_IN_USE, "%s is linked into the host, so cannot be unloaded", name);
    if (module->state == LOADING || module->user_count)
        return report_fail(HSRTS_IN_USE, "%s cannot be unloaded: %s uses it", name,
                           first_user_of(module));
    if (!records_find(module->records, HSRTS_KIND_RELOADABLE).record)
        return report_fail(HSRTS_IN_USE, "%s cannot be unloaded: it does not say HSRTS_RELOADABLE",
                           name);
    module->state = LOADING;
    run_finalisers(module, module->records, NULL);
    log_event("unloaded", module);
    forget_code(module);
    module_withdraw(module);
    *stopped = module;
    return HSRTS_OK;
}

hsrts_status load_unload(const char *name)
{
    struct module *module = NULL;
    hsrts_status status = stop(name, &module);
    if (!module || discard(module))
        return status;
    return report_fail(
        HSRTS_IN_USE,
        "the module has stopped, but the system keeps it mapped: it was "
        "linked with -z nodelete, or has C++ unique symbols or thread-local destructors");
}

/* The new file is read before the old module is stopped, so that a half-written one costs nothing.
 */
hsrts_status load_reload(const char *name)
{
    const struct entry *entry = entry_find(HSRTS_KIND_MODULE, name, NULL);
    struct module *old = NULL;
    if (!entry || !*entry->owner->file)
        return stop(name, &old);
    struct candidate *candidate = malloc(sizeof *candidate);
    if (!candidate)
        return out_of_memory();
    hsrts_status status = search_open(candidate, entry->owner->file, NULL);
    if (!status) {
        status = name_equal(candidate->module.name, name)
                     ? stop(name, &old)
                     : report_fail(HSRTS_NOT_FOUND, "%s is now the module %s", candidate->path,
                                   candidate->module.name);
        status = old ? load_candidate(candidate, old->flags) : status;
        image_close(&candidate->image);
    }
    free(candidate);
    if (old && status) {
        char why[2048];
        snprintf(why, sizeof why, "%s", hsrts_error());
        bool restarted = !module_publish(old) && !load_start(old);
        report_fail(status, "%s; the old module %s", why,
                    restarted ? "runs on" : "failed to start again");
        old = restarted ? NULL : old;
    }
    if (old)
        discard(old);
    return status;
}
