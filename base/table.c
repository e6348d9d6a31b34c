#include "base/table.h"

#include <string.h>

#include "base/alloc.h"

/* It uses size_t without declaring it, so it cannot come first. */
#include <libiberty/hashtab.h>

struct entry {
    void *value;
    hashval_t hash;
    char key[];
};

static hashval_t entry_hash(const void *entry)
{
    return ((const struct entry *)entry)->hash;
}

static int entry_has_key(const void *entry, const void *key)
{
    return strcmp(((const struct entry *)entry)->key, key) == 0;
}

void *table_get(const struct table *table, const char *key)
{
    struct entry *entry =
        table->entries ? htab_find_with_hash(table->entries, key, htab_hash_string(key)) : NULL;
    return entry ? entry->value : NULL;
}

void **table_slot(struct table *table, const char *key)
{
    if (!table->entries)
        table->entries = htab_create_alloc(31, entry_hash, entry_has_key, free, xcalloc, free);
    hashval_t hash = htab_hash_string(key);
    void **place = htab_find_slot_with_hash(table->entries, key, hash, INSERT);
    struct entry *entry = *place;
    if (!entry) {
        size_t size = strlen(key) + 1;
        *place = entry = xmalloc(sizeof *entry + size);
        entry->value = NULL;
        entry->hash = hash;
        memcpy(entry->key, key, size);
    }
    return &entry->value;
}

static int entry_release(void **place, void *context)
{
    void (**free_value)(void *) = context;
    struct entry *entry = *place;
    if (entry->value)
        (*free_value)(entry->value);
    return 1;
}

void table_free(struct table *table, void (*free_value)(void *))
{
    if (!table->entries)
        return;
    if (free_value)
        htab_traverse_noresize(table->entries, entry_release, &free_value);
    htab_delete(table->entries);
    table->entries = NULL;
}
