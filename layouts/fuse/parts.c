#include "layouts/fuse/parts.h"

#include <stdarg.h>

#include "base/alloc.h"
#include "base/text.h"
#include "elf/init_order.h"

/* An open-addressed table from a name's hash to the files that may define it. Hashes come from the
 * files' own tables, so half a million names are indexed without being read. */
struct definition {
    GElf_Word hash; /* with the lowest bit set; 0 in an empty slot */
    uint32_t part;
};

enum {
    RIVAL_LIMIT = 4096
};

void part_keep_out(struct part *part, const char *format, ...)
{
    if (!part->is_member)
        return;
    part->is_member = false;
    va_list arguments;
    va_start(arguments, format);
    part->reason = xvasprintf(format, arguments);
    va_end(arguments);
}

static struct part *enter_part(struct parts *parts, const struct loaded *object)
{
    if (!object || !object->dso)
        return NULL;
    const struct mapped *file = bindings_file(&parts->files, object->dso);
    for (size_t i = 0; i < parts->count; i++)
        if (parts->items[i]->file == file)
            return parts->items[i];
    const struct fuse_request *request = parts->request;
    struct part *part = XCNEW(struct part);
    *part = (struct part){
        .file = file,
        .number = parts->count,
        .positions = XNEWVEC(size_t, request->map_count),
        .is_runtime = text_equal(object->dso->soname, request->runtime),
        .bindings = XCNEWVEC(struct binding, file->symbols.count),
        .is_member = strlist_contains(request->candidates, object->dso->path),
    };
    memset(part->positions, 0xff, request->map_count * sizeof(size_t));
    parts->items = array_grow(parts->items, parts->count, sizeof(struct part *));
    return parts->items[parts->count++] = part;
}

/* Fusing changes the order in which the other files are mapped, and the last of these wins. */
static void keep_first_initialiser(const struct link_map *map, struct part **in_map)
{
    size_t rivals = 0;
    for (size_t i = 0; i < map->count; i++)
        rivals += init_asks_first(map->objects[i]);
    for (size_t i = 0; rivals > 1 && i < map->count; i++)
        if (in_map[i] && !init_asks_first(map->objects[i]))
            part_keep_out(in_map[i], "several libraries have -z initfirst, and fusing could change "
                                     "which one goes first");
}

static void enter_map(struct parts *parts, size_t number)
{
    const struct link_map *map = &parts->request->maps[number];
    size_t known = parts->count, ordered = known;
    AUTO_FREE struct part **in_map = XCNEWVEC(struct part *, map->count);
    for (size_t i = 0; i < map->count; i++)
        if ((in_map[i] = enter_part(parts, map->objects[i])))
            in_map[i]->positions[number] = i;
    parts->has_library_root |= !dso_is_program(map->objects[0]->dso);
    keep_first_initialiser(map, in_map);

    parts->init_order = XRESIZEVEC(struct part *, parts->init_order, parts->count);
    AUTO_FREE size_t *order = init_order(map);
    for (size_t i = 0; i < map->count; i++) {
        const struct loaded *object = map->objects[order[i]];
        struct part *part = in_map[order[i]];
        if (!part || part->needs)
            continue;
        parts->init_order[ordered++] = part;
        part->needs = XCNEWVEC(struct part *, object->dso->needed.count + 1);
        for (size_t need = 0; need < object->dso->needed.count; need++)
            part->needs[need] = object->needs[need] ? in_map[object->needs[need]->index] : NULL;
    }
}

static size_t first_slot(const struct parts *parts, GElf_Word hash)
{
    return (size_t)((hash | 1) * UINT64_C(0x9e3779b97f4a7c15) >> 32) & parts->definition_mask;
}

static void index_part(struct parts *parts, const struct part *part)
{
    const struct symbols *symbols = &part->file->symbols;
    for (size_t i = symbols->chain ? symbols->first_hashed : 1; i < symbols->count; i++) {
        GElf_Word hash = 1 | (symbols->chain ? symbols->chain[i - symbols->first_hashed]
                                             : symbols_hash(symbols_at(symbols, i).name));
        struct definition entry = {hash, (uint32_t)part->number}, *slots = parts->definitions;
        size_t slot = first_slot(parts, hash);
        while (slots[slot].hash && (slots[slot].hash != hash || slots[slot].part != entry.part))
            slot = (slot + 1) & parts->definition_mask;
        slots[slot] = entry;
    }
}

bool parts_build(struct parts *parts, const struct fuse_request *request, struct error *error)
{
    *parts = (struct parts){.request = request};
    for (size_t i = 0; i < request->map_count; i++)
        enter_map(parts, i);
    if (parts->count > RIVAL_LIMIT)
        return fail(error, "at most %d files can be fused together", RIVAL_LIMIT);
    size_t symbol_count = 0, slots = 2;
    for (size_t i = 0; i < parts->count; i++) {
        struct part *part = parts->items[i];
        if (part->file->problem)
            return fail(error, "%s", part->file->problem);
        symbol_count += part->file->symbols.count;
        part->is_everywhere = true;
        for (size_t map = 0; map < request->map_count; map++)
            part->is_everywhere &= part->positions[map] != SIZE_MAX;
    }
    while (slots < 2 * symbol_count)
        slots *= 2;
    parts->definitions = XCNEWVEC(struct definition, slots);
    parts->definition_mask = slots - 1;
    for (size_t i = 0; i < parts->count; i++)
        index_part(parts, parts->items[i]);
    return true;
}

void parts_free(struct parts *parts)
{
    for (size_t i = 0; i < parts->count; i++) {
        free(parts->items[i]->positions);
        free(parts->items[i]->needs);
        free(parts->items[i]->bindings);
        free(parts->items[i]->reason);
        free(parts->items[i]);
    }
    free(parts->items);
    free(parts->init_order);
    free(parts->definitions);
    bindings_free(&parts->files);
}

struct rivals {
    struct rival {
        struct part *part;
        uint32_t index;
    } items[RIVAL_LIMIT];
    size_t count;
};

/* Every file that has a definition which the user's symbol would accept. */
static void find_rivals(const struct parts *parts, const struct part *user, size_t index,
                        struct rivals *rivals)
{
    const char *name = symbols_at(&user->file->symbols, index).name;
    struct import import = {.index = index, .hash = symbols_hash(name)};
    rivals->count = 0;
    for (size_t slot = first_slot(parts, import.hash); parts->definitions[slot].hash;
         slot = (slot + 1) & parts->definition_mask) {
        if (parts->definitions[slot].hash != (import.hash | 1))
            continue;
        struct part *part = parts->items[parts->definitions[slot].part];
        size_t found = bindings_match(part->file, user->file, import, true);
        if (found)
            rivals->items[rivals->count++] = (struct rival){part, (uint32_t)found};
    }
}

/* Adds what one map says to a binding. Returns the first definition after the map's root. */
static struct rival bind_in_map(const struct rivals *rivals, size_t map, struct binding *binding)
{
    struct rival first = {0};
    bool in_root = false;
    for (size_t i = 0; i < rivals->count; i++) {
        size_t position = rivals->items[i].part->positions[map];
        in_root |= position == 0;
        if (position && position < (first.part ? first.part->positions[map] : SIZE_MAX))
            first = rivals->items[i];
    }
    binding->is_interposed |= in_root;
    binding->is_missing |= !in_root && !first.part;
    return first;
}

static bool calls_dlsym(const struct part *part)
{
    const struct symbols *symbols = &part->file->symbols;
    for (size_t i = 1; i < (symbols->chain ? symbols->first_hashed : symbols->count); i++) {
        const char *name = symbols_at(symbols, i).name;
        if (text_equal(name, "dlsym") || text_equal(name, "dlvsym"))
            return true;
    }
    return false;
}

/* Fusing brings every member into every map, and shortens the way to what members need. Neither
 * may put another definition before `first`, or hide one that it wraps. */
static void guard_first(const struct rivals *rivals, size_t map, struct part *first,
                        const char *name)
{
    for (size_t i = 0; i < rivals->count; i++) {
        struct part *rival = rivals->items[i].part;
        if (rival == first || rival->positions[map] == 0)
            continue;
        if (rival->positions[map] == SIZE_MAX) {
            part_keep_out(rival, "its %s would be found by a program that does not load it", name);
        } else if (first) {
            first->is_contested = true;
            if ((first->is_member || rival->is_member) && calls_dlsym(first)) {
                part_keep_out(first, "it may look for the next %s with dlsym", name);
                part_keep_out(rival, "another file may look for its %s with dlsym", name);
            }
        }
    }
}

static struct binding look_up(struct parts *parts, struct part *user, size_t index, bool is_import)
{
    struct rivals rivals;
    find_rivals(parts, user, index, &rivals);
    struct binding binding = {.is_known = true};
    for (size_t map = 0; map < parts->request->map_count; map++) {
        if (user->positions[map] == SIZE_MAX)
            continue;
        struct rival first = bind_in_map(&rivals, map, &binding);
        if (is_import && (rivals.count > 1 || !first.part))
            guard_first(&rivals, map, first.part, symbols_at(&user->file->symbols, index).name);
        if (first.part && !binding.provider) {
            binding.provider = first.part;
            binding.index = first.index;
        } else if (first.part && first.part != binding.provider && is_import) {
            const char *name = symbols_at(&user->file->symbols, index).name;
            part_keep_out(first.part, "which file defines %s depends on who loads it", name);
            part_keep_out(binding.provider, "which file defines %s depends on who loads it", name);
        }
    }
    return binding;
}

static bool binds_to_itself(const struct part *part, size_t index)
{
    struct symbol symbol = symbols_at(&part->file->symbols, index);
    if (!symbol.defined)
        return false;
    const struct dso *dso = &part->file->dso;
    bool symbolic = dso_has_flag(dso, DF_SYMBOLIC, DT_SYMBOLIC);
    /* A program's definition may be a copy, whose first value comes from a library. */
    return (symbolic || symbol.binding == STB_LOCAL || symbol.visibility != STV_DEFAULT) &&
           !dso_is_program(dso);
}

struct binding parts_binding(struct parts *parts, struct part *user, size_t index)
{
    struct binding *binding = &user->bindings[index];
    if (!binding->is_known)
        *binding =
            binds_to_itself(user, index)
                ? (struct binding){.provider = user, .index = (uint32_t)index, .is_known = true}
                : look_up(parts, user, index, true);
    return *binding;
}

bool parts_find_own(struct parts *parts, struct part *part, size_t index)
{
    struct binding binding = look_up(parts, part, index, false);
    return binding.provider == part && binding.index == index;
}

bool parts_is_rivalled(const struct parts *parts, const struct part *part, size_t index)
{
    struct rivals rivals;
    find_rivals(parts, part, index, &rivals);
    return rivals.count > 1;
}
