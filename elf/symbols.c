#include "elf/symbols.h"

#include <string.h>

#include "base/alloc.h"
#include "elf/relocations.h"

enum {
    VERSION_HIDDEN = 0x8000
};

static const GElf_Word *words_at(const struct dso *dso, GElf_Addr address, GElf_Xword count)
{
    Elf_Data *data = dso_data(dso, address, count * sizeof(GElf_Word), ELF_T_WORD);
    return data ? data->d_buf : NULL;
}

/* The highest bucket starts the last chain, and that chain's end is the end of the table. */
static bool read_gnu_hash(struct symbols *symbols, const struct dso *dso)
{
    GElf_Addr at = dso_tag(dso, DT_GNU_HASH);
    const GElf_Word *header = words_at(dso, at, 4);
    if (!header)
        return false;
    at += 4 * sizeof(GElf_Word) + gelf_fsize(dso->elf, ELF_T_ADDR, header[2], EV_CURRENT);
    const GElf_Word *buckets = words_at(dso, at, header[0]);
    if (!buckets)
        return header[0] == 0;
    at += header[0] * sizeof(GElf_Word);
    size_t last = 0, first = header[1];
    for (size_t i = 0; i < header[0]; i++)
        last = buckets[i] > last ? buckets[i] : last;
    if (last < first || last == 0)
        return true;
    const GElf_Word *link;
    while ((link = words_at(dso, at + (last - first) * sizeof *link, 1)) && !(*link & 1))
        last++;
    symbols->count = last + 1;
    symbols->buckets = buckets;
    symbols->bucket_count = header[0];
    symbols->first_hashed = header[1];
    symbols->chain = words_at(dso, at, last + 1 - first);
    return symbols->chain;
}

/* Nothing records the table's length directly. The hash tables imply it; a file that exports
 * nothing has only its relocations to go by. */
static bool count_symbols(struct symbols *symbols, const struct dso *dso, struct error *error)
{
    if (dso_tag(dso, DT_GNU_HASH) && !read_gnu_hash(symbols, dso))
        return fail(error, "%s: damaged: its hash table lies outside the file", dso->path);
    if (symbols->count)
        return true;
    const GElf_Word *hash = dso_tag(dso, DT_HASH) ? words_at(dso, dso_tag(dso, DT_HASH), 2) : NULL;
    if (hash) {
        symbols->count = hash[1];
        return true;
    }
    struct relocations cursor;
    if (!relocations_begin(&cursor, dso, error))
        return false;
    for (struct relocation relocation; relocations_next(&cursor, &relocation);)
        if (relocation.symbol >= symbols->count)
            symbols->count = (size_t)relocation.symbol + 1;
    return true;
}

/* The old DT_HASH has no order in its chains, and a damaged one can loop. */
static void make_table(struct symbols *symbols)
{
    size_t count = symbols->count;
    GElf_Word *table = symbols->made_table = XCNEWVEC(GElf_Word, 2 * count);
    for (size_t i = count; i-- > 1;) {
        GElf_Word *bucket = &table[symbols_hash(symbols_at(symbols, i).name) % count];
        table[count + i] = *bucket;
        *bucket = (GElf_Word)i;
    }
}

static bool read_tables(struct symbols *symbols, const struct dso *dso, struct error *error)
{
    size_t size = gelf_fsize(dso->elf, ELF_T_SYM, symbols->count, EV_CURRENT);
    symbols->table = dso_data(dso, dso_tag(dso, DT_SYMTAB), size, ELF_T_SYM);
    symbols->strings = dso_data(dso, dso_tag(dso, DT_STRTAB), dso_tag(dso, DT_STRSZ), ELF_T_BYTE);
    GElf_Addr versions = dso_tag(dso, DT_VERSYM);
    if (versions)
        symbols->version_indexes =
            dso_data(dso, versions, symbols->count * sizeof(GElf_Versym), ELF_T_HALF);
    if (!symbols->table || !symbols->strings || (versions && !symbols->version_indexes) ||
        ((const char *)symbols->strings->d_buf)[symbols->strings->d_size - 1])
        return fail(error, "%s: damaged: its dynamic symbols cannot be read", dso->path);
    if (!symbols->chain)
        make_table(symbols);
    return versions_read(&symbols->versions, dso, symbols->strings, error);
}

bool symbols_read(struct symbols *symbols, const struct dso *dso, struct error *error)
{
    *symbols = (struct symbols){0};
    if (!dso_tag(dso, DT_SYMTAB) || (count_symbols(symbols, dso, error) &&
                                     (!symbols->count || read_tables(symbols, dso, error))))
        return true;
    symbols_free(symbols);
    return false;
}

void symbols_free(struct symbols *symbols)
{
    free(symbols->versions.nodes);
    free(symbols->made_table);
    *symbols = (struct symbols){0};
}

struct symbol symbols_at(const struct symbols *symbols, size_t index)
{
    GElf_Sym entry;
    if (index >= symbols->count || !gelf_getsym(symbols->table, (int)index, &entry) ||
        entry.st_name >= symbols->strings->d_size)
        return (struct symbol){.name = ""};
    struct symbol symbol = {
        .name = (const char *)symbols->strings->d_buf + entry.st_name,
        .defined = entry.st_shndx != SHN_UNDEF,
        .type = GELF_ST_TYPE(entry.st_info),
        .binding = GELF_ST_BIND(entry.st_info),
        .visibility = GELF_ST_VISIBILITY(entry.st_other),
        .section = entry.st_shndx,
        .value = entry.st_value,
        .size = entry.st_size,
    };
    if (symbols->version_indexes) {
        GElf_Versym version = ((const GElf_Versym *)symbols->version_indexes->d_buf)[index];
        size_t node = version & ~VERSION_HIDDEN;
        symbol.hidden_version = version & VERSION_HIDDEN;
        if (node < symbols->versions.count) {
            symbol.version = symbols->versions.nodes[node].name;
            symbol.version_file = symbols->versions.nodes[node].file;
        }
    }
    return symbol;
}

bool symbol_is_export(const struct symbol *symbol)
{
    return symbol->defined && symbol->binding != STB_LOCAL &&
           (symbol->visibility == STV_DEFAULT || symbol->visibility == STV_PROTECTED);
}

bool symbol_name_is_mark(const char *name)
{
    static const char *const names[] = {"_end",          "_edata",      "__bss_start", "__end__",
                                        "__bss_start__", "__bss_end__", "_bss_end__"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

GElf_Word symbols_hash(const char *name)
{
    GElf_Word hash = 5381;
    while (*name)
        hash = hash * 33 + (unsigned char)*name++;
    return hash;
}

static bool exports_name(const struct symbols *symbols, size_t index, const char *name)
{
    struct symbol symbol = symbols_at(symbols, index);
    return symbol_is_export(&symbol) && strcmp(symbol.name, name) == 0;
}

size_t symbols_find(const struct symbols *symbols, const char *name, size_t after)
{
    GElf_Word hash = symbols_hash(name);
    if (!symbols->chain) {
        const GElf_Word *table = symbols->made_table;
        for (size_t i = table ? table[hash % symbols->count] : 0; i; i = table[symbols->count + i])
            if (i > after && exports_name(symbols, i, name))
                return i;
        return 0;
    }
    size_t i = symbols->buckets[hash % symbols->bucket_count];
    for (; i && i >= symbols->first_hashed; i++) {
        GElf_Word link = symbols->chain[i - symbols->first_hashed];
        if (i > after && (link | 1) == (hash | 1) && exports_name(symbols, i, name))
            return i;
        if (link & 1)
            break;
    }
    return 0;
}
