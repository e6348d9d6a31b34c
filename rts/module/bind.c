#include "rts/module/bind.h"

#include "rts/module/load.h"
#include "rts/module/matching.h"
#include "rts/report.h"

#include <stdio.h>
#include <string.h>

static const struct slot {
    const char *name, *type;
    hsrts_function *function;
} slots[] = {
#define HSRTS_ABI(slot, name, result, parameters)                                                  \
    {"hsrts_" #name, #result " " #parameters, (hsrts_function *)hsrts_##name},
#include "rts/abi.def"
#undef HSRTS_ABI
};

static hsrts_status fail_interface(const char *name, const char *wanted, const char *found)
{
    char wanted_digest[17], found_digest[17];
    digest_spell(wanted_digest, digest_of_interface(wanted));
    digest_spell(found_digest, digest_of_interface(found));
    return report_fail(
        HSRTS_WRONG_INTERFACE,
        "interface %s was compiled as %s, but is now %s; rebuild against the current "
        "header (was: %.300s) (now: %.300s)",
        name, wanted_digest, found_digest, wanted, found);
}

hsrts_status bind_stub(const struct line *line, bool fill)
{
    size_t count = sizeof slots / sizeof *slots;
    if (line->record->number >= count)
        return report_fail(
            HSRTS_WRONG_INTERFACE,
            "it calls %s (slot %u), and this runtime has only %u slots; use a newer one",
            line->name, line->record->number, (unsigned)count);
    const struct slot *slot = &slots[line->record->number];
    if (strcmp(slot->name, line->name) != 0 || !type_equal(slot->type, line->detail))
        return fail_interface(line->name, line->detail, slot->type);
    if (fill)
        line->record->function = slot->function;
    return HSRTS_OK;
}

struct entry *bind_find_qualified(hsrts_kind kind, const char *name)
{
    const char *colon = strrchr(name, ':');
    struct entry *entry = entry_find(kind, colon ? colon + 1 : name, NULL);
    if (!colon)
        return entry;
    char module[256];
    snprintf(module, sizeof module, "%.*s", (int)(colon - name), name);
    /* Many modules may share the name, or this one have many names; the shorter list decides. */
    const struct entry *named = entry_find(HSRTS_KIND_MODULE, module, NULL);
    struct entry *own = named ? named->owner->entries : NULL;
    while (entry && !name_equal(entry->owner->name, module)) {
        if (own && own->kind == kind && name_equal(own->name, colon + 1))
            return own;
        own = own ? own->next_owned : NULL;
        entry = entry_find(kind, colon + 1, entry);
    }
    return entry;
}

hsrts_status bind_find(hsrts_kind kind, const char *name, const char *detail, struct entry **found)
{
    bool is_table = kind == HSRTS_KIND_EXPORT;
    struct entry *entry = *found = bind_find_qualified(kind, name);
    if (!entry)
        return report_fail(HSRTS_NOT_FOUND, "nothing here has the %s %s; require its module first",
                           is_table ? "table" : "primitive", name);
    if (detail && !(is_table ? interface_satisfies : type_equal)(entry->detail, detail))
        return fail_interface(name, detail, entry->detail);
    return *entry->owner->name && entry->owner->state == DORMANT ? load_start(entry->owner)
                                                                 : HSRTS_OK;
}

static void note_missing(struct missing *missing, const char *name)
{
    size_t room = sizeof missing->names - missing->length;
    const char *comma = missing->count++ ? ", " : "";
    if (strlen(name) + sizeof ", ..." < room)
        missing->length +=
            (size_t)snprintf(missing->names + missing->length, room, "%s%s", comma, name);
    else
        snprintf(missing->names + missing->length, room, " ...");
}

hsrts_status bind_report(const struct missing *missing)
{
    return missing->count ? report_fail(HSRTS_UNRESOLVED, "%u missing primitive%s: %s",
                                        (unsigned)missing->count, missing->count > 1 ? "s" : "",
                                        missing->names)
                          : HSRTS_OK;
}

static hsrts_status bind_import(struct module *module, const struct line *line, bool fill,
                                struct missing *missing)
{
    bool is_table = line->kind == HSRTS_KIND_IMPORT;
    struct entry *entry;
    hsrts_status status = bind_find(is_table ? HSRTS_KIND_EXPORT : HSRTS_KIND_PRIMITIVE, line->name,
                                    line->detail, &entry);
    if (!entry && !is_table) {
        note_missing(missing, line->name);
        return HSRTS_OK;
    }
    if (status || !entry)
        return status;
    if (fill && is_table)
        memcpy((void *)line->record->data, &entry->data, sizeof entry->data);
    else if (fill)
        memcpy((void *)line->record->data, &entry->function, sizeof entry->function);
    return module_note_need(module, entry->owner);
}

static hsrts_status check_pin(const struct line *line)
{
    const struct entry *entry = entry_find(HSRTS_KIND_MODULE, line->name, NULL);
    const struct module *pinned = entry ? entry->owner : NULL;
    if (!pinned || !*pinned->file)
        return report_fail(HSRTS_WRONG_IMPLEMENTATION,
                           "%s is pinned, but was not loaded from a file", line->name);
    struct image image;
    uint64_t digest = DIGEST_START;
    bool is_readable = !image_open(&image, pinned->file, false) &&
                       memcmp(&image.identity, &pinned->identity, sizeof image.identity) == 0 &&
                       !image_digest(&image, &digest);
    image_close(&image);
    if (!is_readable)
        return report_fail(HSRTS_WRONG_IMPLEMENTATION,
                           "%s is pinned, but %s has changed since it was loaded", line->name,
                           pinned->file);
    char text[17];
    digest_spell(text, digest);
    return strcmp(text, line->detail) == 0
               ? HSRTS_OK
               : report_fail(HSRTS_WRONG_IMPLEMENTATION,
                             "the implementation of %s is pinned to %s, but %s is %s", line->name,
                             line->detail, pinned->file, text);
}

/* What loads nothing is checked first; then other modules load; then their exports are taken. */
static hsrts_status bind_line(struct module *module, const struct line *line, int pass, bool fill,
                              struct missing *missing)
{
    hsrts_kind kind = line->kind;
    if (pass == 0 && kind == HSRTS_KIND_STUB)
        return bind_stub(line, fill);
    if (pass == 0 && kind == HSRTS_KIND_NEEDS)
        return hsrts_supports((hsrts_feature)line->record->number);
    if (pass == 1 && (kind == HSRTS_KIND_REQUIRE || kind == HSRTS_KIND_PIN))
        return load_require(line->name, kind == HSRTS_KIND_PIN ? NULL : line->detail, module);
    /* A file's pins were checked before it was mapped, and a digest is slow. */
    if (pass == 2 && kind == HSRTS_KIND_PIN && !(fill && *module->file))
        return check_pin(line);
    if (pass == 2 && (kind == HSRTS_KIND_IMPORT || kind == HSRTS_KIND_USE))
        return bind_import(module, line, fill, missing);
    return HSRTS_OK;
}

hsrts_status bind_records(struct module *module, bool fill, struct missing *missing)
{
    hsrts_status status = HSRTS_OK;
    for (int pass = 0; pass < 3; pass++) {
        struct span rest = module->records;
        for (struct line line; !status && module_next_line(module, &rest, &line);)
            status = bind_line(module, &line, pass, fill, missing);
    }
    return status;
}
