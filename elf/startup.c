/* Follows glibc's resolve_map (elf/dl-reloc.c) and do_lookup_x (elf/dl-lookup.c). */
#include "elf/startup.h"

#include "base/alloc.h"
#include "base/table.h"
#include "elf/bindings.h"
#include "elf/relocations.h"

/* A look-up's answer depends on what it is for, so the loader's cache tells these apart. */
enum purpose {
    FOR_ADDRESS,
    FOR_DEFINITION, /* a call or thread-local data: a program's PLT entry will not do */
    FOR_COPY,
};

struct census {
    struct startup *startup;
    const struct link_map *map;
    const struct mapped **files; /* NULL for an object that is not found */
    struct table stand_ins;      /* functions whose address is the program's PLT entry */
    bool binds_now;
};

static void find_stand_ins(struct census *census)
{
    const struct symbols *symbols = &census->files[0]->symbols;
    for (size_t i = 1; i < symbols->count; i++) {
        struct symbol symbol = symbols_at(symbols, i);
        if (!symbol.defined && symbol.value)
            *table_slot(&census->stand_ins, symbol.name) = census;
    }
}

/* In DT_RELR an even word is one address, and an odd one a bitmap above its lowest bit. */
static size_t count_packed(const struct dso *dso)
{
    GElf_Xword size = dso_tag(dso, DT_RELRSZ);
    const Elf_Data *data = size ? dso_data(dso, dso_tag(dso, DT_RELR), size, ELF_T_ADDR) : NULL;
    bool is_wide = dso->header.e_ident[EI_CLASS] == ELFCLASS64;
    size_t words = data ? data->d_size / (is_wide ? sizeof(Elf64_Addr) : sizeof(Elf32_Addr)) : 0;
    size_t count = 0;
    for (size_t i = 0; i < words; i++) {
        GElf_Addr word =
            is_wide ? ((const Elf64_Addr *)data->d_buf)[i] : ((const Elf32_Addr *)data->d_buf)[i];
        count += word & 1 ? (size_t)__builtin_popcountll(word >> 1) : 1;
    }
    return count;
}

struct lookup {
    size_t user;
    struct import import;
    bool takes_stand_in;
};

static bool look_in(struct census *census, const struct lookup *lookup, size_t place)
{
    const struct mapped *provider = census->files[place];
    if (!provider || (lookup->import.is_copy && place == 0))
        return false;
    census->startup->objects[lookup->user].walked++;
    bool found = (place == 0 && lookup->takes_stand_in) ||
                 bindings_match(provider, census->files[lookup->user], lookup->import,
                                !census->map->is_musl);
    census->startup->objects[place].answered += found;
    return found;
}

static void look_up(struct census *census, const struct lookup *lookup, bool itself_first)
{
    census->startup->objects[lookup->user].lookups++;
    bool found = itself_first && look_in(census, lookup, lookup->user);
    for (size_t place = 0; !found && place < census->startup->count; place++)
        found = look_in(census, lookup, place);
}

static enum purpose purpose_of(const struct relocation *relocation, const struct symbol *symbol,
                               bool in_program)
{
    if (relocation->in_plt || symbol->type == STT_TLS)
        return FOR_DEFINITION;
    return in_program && symbol->defined && symbol->value == relocation->address ? FOR_COPY
                                                                                 : FOR_ADDRESS;
}

static bool count_object(struct census *census, size_t user, struct error *error)
{
    const struct mapped *file = census->files[user];
    const struct dso *dso = &file->dso;
    struct relocations cursor;
    if (!relocations_begin(&cursor, dso, error))
        return false;
    bool is_musl = census->map->is_musl, is_program = dso_is_program(dso);
    bool is_lazy = !is_musl && !census->binds_now && !dso_has_flag(dso, DF_BIND_NOW, DT_BIND_NOW) &&
                   !(dso_tag(dso, DT_FLAGS_1) & DF_1_NOW) &&
                   census->map->objects[user]->found_by != FOUND_INTERPRETER;
    bool itself_first = !is_musl && user && dso_has_flag(dso, DF_SYMBOLIC, DT_SYMBOLIC);
    size_t count = count_packed(dso), cached = 0;
    enum purpose cached_purpose = FOR_ADDRESS;
    for (struct relocation relocation; relocations_next(&cursor, &relocation); count++) {
        if (!relocation.symbol)
            continue;
        struct symbol symbol = symbols_at(&file->symbols, relocation.symbol);
        enum purpose purpose = purpose_of(&relocation, &symbol, is_program);
        if ((relocation.in_plt && is_lazy && symbol.type != STT_TLS) ||
            symbol.binding == STB_LOCAL || symbol.visibility == STV_HIDDEN ||
            (!is_musl && relocation.symbol == cached && purpose == cached_purpose))
            continue;
        cached = relocation.symbol;
        cached_purpose = purpose;
        struct lookup lookup = {
            .user = user,
            .import = {relocation.symbol, symbols_hash(symbol.name), purpose == FOR_COPY},
            .takes_stand_in = purpose == FOR_ADDRESS && table_get(&census->stand_ins, symbol.name),
        };
        look_up(census, &lookup, itself_first);
    }
    census->startup->objects[user].relocations = count;
    return true;
}

static void add_up(struct startup *startup)
{
    for (size_t i = 0; i < startup->count; i++) {
        startup->total.relocations += startup->objects[i].relocations;
        startup->total.lookups += startup->objects[i].lookups;
        startup->total.walked += startup->objects[i].walked;
        startup->total.answered += startup->objects[i].answered;
        startup->total.failed_opens += startup->objects[i].failed_opens;
    }
}

bool startup_count(struct startup *startup, const struct link_map *map, bool binds_now,
                   struct error *error)
{
    AUTO_BINDINGS struct bindings bindings = {0};
    AUTO_FREE const struct mapped **files = XCNEWVEC(const struct mapped *, map->count);
    *startup = (struct startup){.objects = XCNEWVEC(struct startup_cost, map->count)};
    for (size_t i = 0; i < map->count && map->objects[i]->group == 0; i++, startup->count++) {
        startup->objects[i].failed_opens = map->objects[i]->failed_opens;
        files[i] = map->objects[i]->dso ? bindings_file(&bindings, map->objects[i]->dso) : NULL;
        if (files[i] && files[i]->problem)
            return fail(error, "%s", files[i]->problem);
    }
    struct census census = {startup, map, files, .binds_now = binds_now};
    if (files[0])
        find_stand_ins(&census);
    bool counted = true;
    for (size_t i = 0; counted && i < startup->count; i++)
        counted = !files[i] || count_object(&census, i, error);
    table_free(&census.stand_ins, NULL);
    add_up(startup);
    return counted;
}

void startup_free(struct startup *startup)
{
    free(startup->objects);
    *startup = (struct startup){0};
}
