/* The public functions for modules: each checks its arguments, and works under the lock. */
#include "rts/module/bind.h"
#include "rts/module/host.h"
#include "rts/module/load.h"
#include "rts/module/matching.h"
#include "rts/module/module.h"
#include "rts/module/search.h"
#include "rts/report.h"

#include <string.h>

static hsrts_status enter_with(const char *name)
{
    hsrts_status status = host_enter();
    return status || (name && *name) ? status
                                     : report_fail(HSRTS_INVALID, "the name is null or empty");
}

hsrts_status hsrts_path_add(const char *directory)
{
    hsrts_status status = enter_with(directory);
    return host_leave(status ? status : search_add_directory(directory, strlen(directory)));
}

hsrts_status hsrts_load(const char *file, unsigned flags)
{
    hsrts_status status = enter_with(file);
    return host_leave(status ? status : load_file(file, flags));
}

hsrts_status hsrts_require(const char *feature, const char *version)
{
    hsrts_status status = enter_with(feature);
    return host_leave(status ? status : load_require(feature, version, load_current()));
}

hsrts_status hsrts_unload(const char *module)
{
    hsrts_status status = enter_with(module);
    return host_leave(status ? status : load_unload(module));
}

hsrts_status hsrts_reload(const char *module)
{
    hsrts_status status = enter_with(module);
    return host_leave(status ? status : load_reload(module));
}

static hsrts_status provide(const char *feature, const char *version)
{
    const struct entry *known = load_find_feature(feature);
    if (known)
        return strcmp(known->detail, version) == 0
                   ? HSRTS_OK
                   : report_fail(HSRTS_IN_USE, "%s is already provided, in version %s", feature,
                                 known->detail);
    struct module *owner = host_current_owner();
    if (!owner || !entry_add(owner, HSRTS_KIND_FEATURE, feature, version, ""))
        return HSRTS_FAILED;
    /* A loading module's hooks run when it has started. */
    if (owner->state == ACTIVE)
        load_run_hooks(feature);
    return HSRTS_OK;
}

hsrts_status hsrts_provide(const char *feature, const char *version)
{
    hsrts_status status = enter_with(feature);
    return host_leave(status ? status : provide(feature, version ? version : ""));
}

static const char *provided(const char *feature)
{
    const struct entry *entry = load_find_feature(feature);
    return entry && entry->owner->state == ACTIVE ? entry->detail : NULL;
}

const char *hsrts_provided(const char *feature)
{
    const char *version = enter_with(feature) ? NULL : provided(feature);
    host_leave(HSRTS_OK);
    return version;
}

static hsrts_status add_hook(const char *feature, hsrts_hook *hook, void *context)
{
    /* A hook goes when its code or its context does. */
    struct module *owner = module_at((const void *)hook);
    owner = owner ? owner : module_at(context);
    owner = owner ? owner : host_current_owner();
    struct entry *entry = owner ? entry_add(owner, KIND_HOOK, feature, "", "") : NULL;
    if (!entry)
        return HSRTS_FAILED;
    entry->function = (hsrts_function *)hook;
    entry->data = context;
    if (provided(feature))
        hook(context);
    return HSRTS_OK;
}

hsrts_status hsrts_after_load(const char *feature, hsrts_hook *hook, void *context)
{
    if (!hook)
        return report_fail(HSRTS_INVALID, "hsrts_after_load needs a hook");
    hsrts_status status = enter_with(feature);
    return host_leave(status ? status : add_hook(feature, hook, context));
}

/* A copy of the entry, or zeros. A module that asks while it loads keeps the owner loaded. */
static struct entry find(hsrts_kind kind, const char *name, const char *detail)
{
    struct entry *entry = NULL, copy = {0};
    if (!enter_with(name) && !bind_find(kind, name, detail, &entry) &&
        !module_note_need(load_current(), entry->owner))
        copy = *entry;
    host_leave(HSRTS_OK);
    return copy;
}

hsrts_function *hsrts_primitive(const char *name, const char *type)
{
    return find(HSRTS_KIND_PRIMITIVE, name, type).function;
}

const void *hsrts_table(const char *name, const char *slots)
{
    return find(HSRTS_KIND_EXPORT, name, slots).data;
}

static hsrts_status visit_candidate(struct candidate *candidate, hsrts_visitor *visitor,
                                    void *context)
{
    uint64_t digest = DIGEST_START;
    hsrts_status status = image_digest(&candidate->image, &digest);
    if (status)
        return status;
    hsrts_item item = line_item(&candidate->module, candidate->module.name, candidate->path);
    digest_spell(item.digest, digest);
    visitor(&item, context);
    struct span rest = candidate->image.records;
    for (struct line line; records_next(&rest, &line);) {
        item = line_item(&line, candidate->module.name, candidate->path);
        if (line.kind != HSRTS_KIND_MODULE)
            visitor(&item, context);
    }
    return HSRTS_OK;
}

hsrts_status hsrts_inspect(const char *file, hsrts_visitor *visitor, void *context)
{
    struct candidate candidate;
    hsrts_status status = enter_with(file);
    status = host_leave(status ? status : search_open(&candidate, file, NULL));
    if (status)
        return status;
    status = visitor ? visit_candidate(&candidate, visitor, context) : HSRTS_OK;
    image_close(&candidate.image);
    return status;
}

void hsrts_list(hsrts_visitor *visitor, void *context)
{
    host_enter();
    for (struct module *module = module_first(); module && visitor; module = module->next) {
        module->user_count++; /* so that the visitor cannot unload it under us */
        for (const struct entry *entry = module->entries; entry; entry = entry->next_owned) {
            struct line line = {NULL, entry->kind, entry->name, entry->detail, entry->doc};
            hsrts_item item = line_item(&line, module->name, module->file);
            if (entry->kind != KIND_HOOK)
                visitor(&item, context);
        }
        module->user_count--;
    }
    host_leave(HSRTS_OK);
}

const char *hsrts_doc(const char *name)
{
    const struct entry *entry = NULL;
    if (!enter_with(name) && !(entry = bind_find_qualified(HSRTS_KIND_PRIMITIVE, name)))
        entry = entry_find(HSRTS_KIND_MODULE, name, NULL);
    const char *doc = entry ? entry->doc : NULL;
    host_leave(HSRTS_OK);
    return doc;
}

const char *hsrts_module_at(const void *address)
{
    host_enter();
    const struct module *module = module_at(address);
    const char *name = module ? module->name : NULL;
    host_leave(HSRTS_OK);
    return name;
}

int hsrts_module_is_static(const char *module)
{
    const struct entry *entry =
        enter_with(module) ? NULL : entry_find(HSRTS_KIND_MODULE, module, NULL);
    int answer = entry ? !*entry->owner->file : -1;
    host_leave(HSRTS_OK);
    return answer;
}
