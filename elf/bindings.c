#include "elf/bindings.h"

#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "elf/relocations.h"

static struct mapped *find_file(const struct bindings *bindings, const struct dso *dso)
{
    uint64_t identity[2];
    memset(identity, 0, sizeof identity);
    identity[0] = dso->status.st_dev;
    identity[1] = dso->status.st_ino;
    struct mapped *file;
    HASH_FIND(hh, bindings->files, identity, sizeof identity, file);
    return file;
}

struct mapped *bindings_file(struct bindings *bindings, const struct dso *dso)
{
    struct mapped *file = find_file(bindings, dso);
    if (file)
        return file;
    file = XCNEW(struct mapped);
    file->identity[0] = dso->status.st_dev;
    file->identity[1] = dso->status.st_ino;
    struct error error;
    struct relocations cursor;
    if (!dso_open(&file->dso, dso->path, DSO_MAPPED, &error) ||
        !symbols_read(&file->symbols, &file->dso, &error) ||
        !relocations_begin(&cursor, &file->dso, &error))
        file->problem = xstrdup(error.text);
    /* The mapping is all that is needed, and a tree can hold more files than may be open. */
    if (file->dso.elf && elf_cntl(file->dso.elf, ELF_C_FDREAD) == 0) {
        close(file->dso.fd);
        file->dso.fd = -1;
    }
    HASH_ADD(hh, bindings->files, identity, sizeof file->identity, file);
    return file;
}

struct mapped *bindings_path(struct bindings *bindings, const char *path)
{
    struct dso named = {.path = (char *)path};
    return stat(path, &named.status) == 0 ? bindings_file(bindings, &named) : NULL;
}

static void file_free(struct mapped *file)
{
    symbols_free(&file->symbols);
    dso_close(&file->dso);
    free(file->problem);
    free(file->open.items);
    free(file->judged_with);
    free(file);
}

void bindings_forget(struct bindings *bindings, const struct dso *dso)
{
    struct mapped *file = find_file(bindings, dso);
    if (!file)
        return;
    HASH_DEL(bindings->files, file);
    file_free(file);
}

void bindings_free(struct bindings *bindings)
{
    struct mapped *file = bindings->files;
    HASH_CLEAR(hh, bindings->files);
    while (file) {
        struct mapped *next = file->hh.next;
        file_free(file);
        file = next;
    }
}

static void imports_add(struct imports *imports, struct import import)
{
    imports->items = array_grow(imports->items, imports->count, sizeof import);
    imports->items[imports->count++] = import;
}

/* Each machine has its own number for a copy relocation, but on all of them it is the one that a
 * program applies at the very address of its symbol. */
struct imports bindings_imports(const struct mapped *file)
{
    struct imports imports = {0};
    struct relocations cursor;
    struct error ignored;
    if (!file->symbols.count || !relocations_begin(&cursor, &file->dso, &ignored))
        return imports;
    bool is_program = dso_is_program(&file->dso);
    AUTO_FREE bool *seen = XCNEWVEC(bool, file->symbols.count);
    for (struct relocation relocation; relocations_next(&cursor, &relocation);) {
        size_t index = relocation.symbol;
        if (!index || index >= file->symbols.count || seen[index])
            continue;
        struct symbol symbol = symbols_at(&file->symbols, index);
        bool is_copy = is_program && symbol.defined && symbol.type != STT_TLS &&
                       symbol.value == relocation.address;
        seen[index] = is_copy || !is_program || !symbol.defined;
        if (is_copy || (!symbol.defined && symbol.binding == STB_GLOBAL))
            imports_add(&imports, (struct import){index, symbols_hash(symbol.name), is_copy});
    }
    return imports;
}

/* Most look-ups miss, and the hash alone shows that without touching a name. */
static bool may_define(const struct symbols *symbols, GElf_Word hash)
{
    if (!symbols->chain)
        return true;
    for (size_t i = symbols->buckets[hash % symbols->bucket_count]; i && i >= symbols->first_hashed;
         i++) {
        GElf_Word link = symbols->chain[i - symbols->first_hashed];
        if ((link | 1) == (hash | 1))
            return true;
        if (link & 1)
            break;
    }
    return false;
}

/* An import with no version takes the default definition, or one in the file's oldest version. */
static bool version_fits(const struct symbols *symbols, const struct symbol *definition,
                         const char *wanted)
{
    enum {
        OLDEST_VERSION = 2
    };
    if (wanted && definition->version)
        return text_equal(definition->version, wanted);
    return !definition->hidden_version ||
           (!wanted && symbols->versions.count > OLDEST_VERSION &&
            definition->version == symbols->versions.nodes[OLDEST_VERSION].name);
}

size_t bindings_match(const struct mapped *provider, const struct mapped *user,
                      struct import import, bool with_versions)
{
    if ((import.is_copy && provider == user) || !may_define(&provider->symbols, import.hash))
        return 0;
    struct symbol wanted = symbols_at(&user->symbols, import.index);
    for (size_t at = 0; (at = symbols_find(&provider->symbols, wanted.name, at));) {
        struct symbol definition = symbols_at(&provider->symbols, at);
        if (version_fits(&provider->symbols, &definition, with_versions ? wanted.version : NULL))
            return at;
    }
    return 0;
}

/* Gives those of `imports` that none of `objects` defines. */
static struct imports imports_left(struct bindings *bindings, const struct link_map *map,
                                   const struct mapped *user, struct imports imports,
                                   const struct loaded *const *objects, size_t count)
{
    struct imports left = {0};
    if (!imports.count)
        return left;
    left.items = xmemdup(imports.items, imports.count * sizeof *left.items,
                         imports.count * sizeof *left.items);
    left.count = imports.count;
    for (size_t i = 0; i < count && left.count; i++) {
        if (!objects[i] || !objects[i]->dso)
            continue;
        const struct mapped *provider = bindings_file(bindings, objects[i]->dso);
        size_t kept = 0;
        for (size_t j = 0; j < left.count; j++)
            if (!bindings_match(provider, user, left.items[j], !map->is_musl))
                left.items[kept++] = left.items[j];
        left.count = kept;
    }
    return left;
}

/* A library's direct dependencies are nearly always the same from one map to the next. */
static void judge_dependencies(struct bindings *bindings, const struct link_map *map,
                               const struct loaded *object, struct mapped *file)
{
    size_t count = object->needs ? object->dso->needed.count : 0;
    AUTO_FREE const struct dso **needs = XCNEWVEC(const struct dso *, count + 1);
    for (size_t i = 0; i < count; i++)
        needs[i] = object->needs[i] ? object->needs[i]->dso : NULL;
    size_t size = count * sizeof(const struct dso *);
    if (file->judged_with && memcmp(file->judged_with, needs, size) == 0)
        return;
    free(file->judged_with);
    free(file->open.items);
    file->judged_with =
        xmemdup(needs, size, (object->dso->needed.count + 1) * sizeof(const struct dso *));
    struct imports all = bindings_imports(file);
    file->open = imports_left(bindings, map, file, all, object->needs, count);
    free(all.items);
}

struct imports bindings_unresolved(struct bindings *bindings, const struct link_map *map,
                                   const struct loaded *object)
{
    struct mapped *file = bindings_file(bindings, object->dso);
    judge_dependencies(bindings, map, object, file);
    return imports_left(bindings, map, file, file->open, (const struct loaded *const *)map->objects,
                        map->count);
}
