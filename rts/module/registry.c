#include "rts/module/registry.h"

#include "rts/module/extents.h"
#include "rts/module/matching.h"
#include "rts/report.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_BUCKETS = 64
};

static struct module *first_module, *last_module;
static struct entry *first_buckets[FIRST_BUCKETS], **buckets = first_buckets;
static size_t bucket_count = FIRST_BUCKETS, name_count;
static uint64_t added_count, removed_count;

hsrts_status out_of_memory(void)
{
    return report_fail(HSRTS_FAILED, "out of memory");
}

/* A zeroed block of `size` bytes, followed by copies of two strings. */
static void *allocate_with(size_t size, const char **first, const char **second)
{
    size_t first_size = strlen(*first) + 1, second_size = strlen(*second) + 1;
    char *block = calloc(1, size + first_size + second_size);
    if (!block) {
        out_of_memory();
        return NULL;
    }
    *first = memcpy(block + size, *first, first_size);
    *second = memcpy(block + size + first_size, *second, second_size);
    return block;
}

/* The link that points to the oldest entry of that kind and name, or else ends their bucket. */
static struct entry **link_to(hsrts_kind kind, const char *name)
{
    struct entry **link = &buckets[name_hash(name) & (bucket_count - 1)];
    while (*link && ((*link)->kind != kind || !name_equal((*link)->name, name)))
        link = &(*link)->next_name;
    return link;
}

/* Without the memory to grow, the table only gets slower. */
static void table_grow(void)
{
    struct entry **old = buckets, **grown = calloc(4 * bucket_count, sizeof(struct entry *));
    if (!grown)
        return;
    size_t old_count = bucket_count;
    buckets = grown;
    bucket_count *= 4;
    for (size_t i = 0; i < old_count; i++) {
        for (struct entry *entry = old[i], *next; entry; entry = next) {
            next = entry->next_name;
            entry->next_name = NULL;
            *link_to(entry->kind, entry->name) = entry;
        }
    }
    if (old != first_buckets)
        free(old);
}

static void table_insert(struct entry *entry)
{
    struct entry **link = link_to(entry->kind, entry->name), *oldest = *link;
    entry->serial = ++added_count;
    entry->newer = oldest ? oldest : entry;
    entry->older = oldest ? oldest->older : entry;
    entry->older->newer = entry;
    entry->newer->older = entry;
    if (oldest)
        return;
    *link = entry;
    if (++name_count > bucket_count)
        table_grow();
}

static void table_remove(struct entry *entry)
{
    struct entry **link = link_to(entry->kind, entry->name);
    removed_count++;
    entry->older->newer = entry->newer;
    entry->newer->older = entry->older;
    if (entry->newer == entry) {
        *link = entry->next_name;
        name_count--;
    } else if (*link == entry) {
        entry->newer->next_name = entry->next_name;
        *link = entry->newer;
    }
}

struct entry *entry_add(struct module *owner, hsrts_kind kind, const char *name, const char *detail,
                        const char *doc)
{
    struct entry *entry = allocate_with(sizeof *entry, &name, &detail);
    if (!entry)
        return NULL;
    *entry =
        (struct entry){.owner = owner, .kind = kind, .name = name, .detail = detail, .doc = doc};
    table_insert(entry);
    *owner->last_entry = entry;
    owner->last_entry = &entry->next_owned;
    return entry;
}

struct entry *entry_find(hsrts_kind kind, const char *name, const struct entry *after)
{
    if (!after)
        return *link_to(kind, name);
    return after->newer->serial > after->serial ? after->newer : NULL;
}

uint64_t entries_removed(void)
{
    return removed_count;
}

void entries_truncate(struct module *module, struct entry **mark)
{
    for (struct entry *entry = *mark, *next; entry; entry = next) {
        next = entry->next_owned;
        table_remove(entry);
        free(entry);
    }
    *mark = NULL;
    module->last_entry = mark;
}

static void list_append(struct module *module)
{
    module->previous = last_module;
    module->next = NULL;
    *(last_module ? &last_module->next : &first_module) = module;
    last_module = module;
}

static void list_remove(const struct module *module)
{
    *(module->previous ? &module->previous->next : &first_module) = module->next;
    *(module->next ? &module->next->previous : &last_module) = module->previous;
}

struct module *module_add(const char *name, const char *file)
{
    struct module *module = allocate_with(sizeof *module, &name, &file);
    if (!module)
        return NULL;
    *module = (struct module){.name = name, .file = file, .last_entry = &module->entries};
    list_append(module);
    return module;
}

void module_withdraw(struct module *module)
{
    entries_truncate(module, &module->entries);
    while (module->need_count)
        module->needs[--module->need_count]->user_count--;
    module->state = DORMANT;
}

hsrts_status module_note_mapping(struct module *module)
{
    return extents_add(&module->mapping.extent, &module->covered) ? HSRTS_OK : out_of_memory();
}

void module_remove(struct module *module)
{
    extents_remove(&module->mapping.extent, module->covered);
    module_withdraw(module);
    list_remove(module);
    free(module->needs);
    free(module);
}

struct module *module_first(void)
{
    return first_module;
}

struct module *module_at(const void *address)
{
    char *extent = (char *)extents_find(address);
    return extent ? (void *)(extent - offsetof(struct module, mapping.extent)) : NULL;
}

bool module_next_line(const struct module *module, struct span *rest, struct line *line)
{
    while (records_next(rest, line))
        if (*module->file || (line->record->unit && name_equal(line->record->unit, module->name)))
            return true;
    return false;
}

hsrts_status module_publish(struct module *module)
{
    list_remove(module);
    list_append(module);
    struct span rest = module->records;
    for (struct line line; module_next_line(module, &rest, &line);) {
        if (line.kind > HSRTS_KIND_EXPORT)
            continue;
        struct entry *entry = entry_add(module, line.kind, line.name, line.detail, line.doc);
        if (!entry)
            return HSRTS_FAILED;
        entry->function = line.record->function;
        entry->data = (void *)line.record->data;
    }
    return HSRTS_OK;
}

hsrts_status module_note_need(struct module *user, struct module *needed)
{
    if (!user || needed == user ||
        (user->need_count && user->needs[user->need_count - 1] == needed))
        return HSRTS_OK;
    struct module **needs = realloc(user->needs, (user->need_count + 1) * sizeof(struct module *));
    if (!needs)
        return out_of_memory();
    user->needs = needs;
    user->needs[user->need_count++] = needed;
    needed->user_count++;
    return HSRTS_OK;
}
