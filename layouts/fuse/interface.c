#include "layouts/fuse/interface.h"

#include <fnmatch.h>

#include "base/text.h"

GElf_Addr interface_value(const struct part *member, const struct symbol *symbol)
{
    if (symbol->section == SHN_ABS)
        return symbol->value;
    return symbol->value + (symbol->type == STT_TLS ? member->tls_offset : member->bias);
}

static struct entry *enter(struct interface *interface, struct symbol symbol)
{
    char *key = concat(symbol.defined ? "+" : "-", symbol.name, "@", symbol.version, NULL);
    struct entry *entry;
    HASH_FIND_STR(interface->entries, key, entry);
    if (entry) {
        /* An import is weak only if it is for every member. */
        if (!symbol.defined && symbol.binding != STB_WEAK)
            entry->symbol.binding = symbol.binding;
        free(key);
        return entry;
    }
    entry = XCNEW(struct entry);
    *entry = (struct entry){.symbol = symbol, .hash = symbols_hash(symbol.name), .key = key};
    HASH_ADD_KEYPTR(hh, interface->entries, key, strlen(key), entry);
    return entry;
}

static struct entry *export_symbol(struct interface *interface, const struct part *member,
                                   size_t index)
{
    struct symbol symbol = symbols_at(&member->file->symbols, index);
    symbol.value = interface_value(member, &symbol);
    return enter(interface, symbol);
}

static struct entry *import_symbol(struct interface *interface, struct parts *parts,
                                   struct part *user, size_t index)
{
    struct binding binding = parts_binding(parts, user, index);
    if (binding.provider && binding.provider->is_member)
        return export_symbol(interface, binding.provider, binding.index);
    struct symbol symbol = symbols_at(&user->file->symbols, index);
    bool versioned =
        symbol.version_file && strlist_contains(&interface->needed, symbol.version_file);
    return enter(interface, (struct symbol){
                                .name = symbol.name,
                                .version = versioned ? symbol.version : NULL,
                                .version_file = versioned ? symbol.version_file : NULL,
                                .type = symbol.type == STT_GNU_IFUNC ? STT_FUNC : symbol.type,
                                .binding = symbol.binding == STB_WEAK ? STB_WEAK : STB_GLOBAL,
                            });
}

struct entry *interface_refer(struct interface *interface, struct parts *parts, struct part *user,
                              size_t index)
{
    struct entry *entry = import_symbol(interface, parts, user, index);
    if (!entry->slot)
        entry->slot = ++interface->import_count;
    return entry;
}

/* GHC's own kinds of symbol, which are nearly all there are and which only Haskell code names. */
static bool is_haskell_name(const char *name)
{
    static const char *const suffixes[] = {"_info", "_closure", "_bytes", "_slow", "_closure_tbl"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (text_ends_with(name, suffixes[i]))
            return true;
    return false;
}

/* No relocation shows what dlsym will ask for, so every C name stays. */
static void export_c_names(struct interface *interface, struct parts *parts, struct part *member)
{
    const struct symbols *symbols = &member->file->symbols;
    const char *clients = parts->request->clients;
    bool is_client = clients && fnmatch(clients, lbasename(member->file->dso.path), 0) == 0;
    for (size_t i = 1; i < symbols->count; i++) {
        struct symbol symbol = symbols_at(symbols, i);
        if (symbol_is_export(&symbol) && !(is_client && is_haskell_name(symbol.name)) &&
            !symbol_name_is_mark(symbol.name) && parts_find_own(parts, member, i))
            export_symbol(interface, member, i);
    }
    for (size_t i = 0; i < symbols->versions.count; i++)
        if (symbols->versions.nodes[i].name && !symbols->versions.nodes[i].file)
            strlist_add_unique(&interface->defined_versions, symbols->versions.nodes[i].name);
}

static void export_imports_of(struct interface *interface, const struct part *outsider)
{
    for (size_t i = 1; i < outsider->file->symbols.count; i++) {
        const struct binding *binding = &outsider->bindings[i];
        if (binding->provider && binding->provider->is_member)
            export_symbol(interface, binding->provider, binding->index);
    }
}

/* In the order in which they used to load, which is the order in which they are searched. */
static void gather_needed(struct interface *interface, const struct parts *parts)
{
    AUTO_FREE const char **names = XCNEWVEC(const char *, parts->count);
    AUTO_STRLIST struct strlist not_found = {0};
    for (size_t i = 0; i < parts->count; i++) {
        const struct part *part = parts->items[i];
        const struct strlist *needed = &part->file->dso.needed;
        for (size_t need = 0; need < needed->count; need++) {
            const struct part *target = part->needs[need];
            if (!target && part->is_member)
                strlist_add_unique(&not_found, needed->items[need]);
            else if (target && !target->is_member && (part->is_member || target->is_pinned))
                names[target->number] = needed->items[need];
        }
        if (part->is_runtime)
            names[i] = parts->request->runtime;
    }
    for (size_t i = 0; i < parts->count; i++)
        if (names[i])
            strlist_add_unique(&interface->needed, names[i]);
    strlist_add_vector(&interface->needed, not_found.items);
}

void interface_gather(struct interface *interface, struct parts *parts)
{
    *interface = (struct interface){0};
    bytes_add_text(&interface->strings, "");
    gather_needed(interface, parts);
    for (size_t i = 0; i < parts->count; i++) {
        if (parts->items[i]->is_member)
            export_c_names(interface, parts, parts->items[i]);
        else
            export_imports_of(interface, parts->items[i]);
    }
}

void interface_free(struct interface *interface)
{
    struct entry *entry = interface->entries;
    HASH_CLEAR(hh, interface->entries);
    while (entry) {
        struct entry *next = entry->hh.next;
        free(entry->key);
        free(entry);
        entry = next;
    }
    strlist_free(&interface->needed);
    strlist_free(&interface->defined_versions);
    bytes_free(&interface->strings);
}
