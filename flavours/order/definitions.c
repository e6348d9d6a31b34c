/* Every definition goes into one table under the hash that its file already holds, so that names
 * are read only where hashes meet. */
#include <string.h>
#include <sys/mman.h>

#include "base/alloc.h"
#include "base/text.h"
#include "elf/bindings.h"
#include "elf/constructors.h"
#include "flavours/order/graph.h"

enum {
    PREFETCH_DISTANCE = 16
};

struct definition {
    GElf_Word hash; /* with its lowest bit set; 0 in a free slot */
    GElf_Word file, index;
};

struct definitions {
    struct graph *graph;
    struct mapped **files;
    struct definition *slots;
    unsigned bits;
    unsigned char *tied; /* the kinds of tie so far, for each pair of nodes */
};

static void tie(struct definitions *table, size_t first, size_t second, enum tie_kind kind)
{
    struct graph *graph = table->graph;
    unsigned char *kinds = &table->tied[first * graph->node_count + second];
    if (first == second || (*kinds & kind))
        return;
    *kinds |= (unsigned char)kind;
    graph->ties = array_grow(graph->ties, graph->tie_count, sizeof *graph->ties);
    graph->ties[graph->tie_count++] = (struct tie){first, second, kind};
}

/* GNU hashes of similar names lie close together, so they are spread by a multiplication. */
static struct definition *slot_first(const struct definitions *table, GElf_Word hash)
{
    return &table->slots[(GElf_Word)(hash * 2654435769U) >> (32 - table->bits)];
}

static struct definition *slot_next(const struct definitions *table, struct definition *slot)
{
    return &table->slots[(size_t)(slot - table->slots + 1) & (((size_t)1 << table->bits) - 1)];
}

static struct symbol symbol_of(const struct definitions *table, const struct definition *definition)
{
    return symbols_at(&table->files[definition->file]->symbols, definition->index);
}

static void add_definition(struct definitions *table, struct definition added)
{
    const struct graph_file *files = table->graph->files;
    struct definition *slot = slot_first(table, added.hash);
    for (; slot->hash; slot = slot_next(table, slot)) {
        if (slot->hash != added.hash)
            continue;
        struct symbol old = symbol_of(table, slot), new = symbol_of(table, &added);
        if (!symbol_is_export(&new) || symbol_name_is_mark(new.name))
            return;
        if (!symbol_is_export(&old) || strcmp(old.name, new.name) != 0)
            continue;
        tie(table, files[slot->file].node, files[added.file].node, TIE_SYMBOL);
    }
    *slot = added;
}

static void add_definitions(struct definitions *table, GElf_Word file)
{
    const struct symbols *symbols = &table->files[file]->symbols;
    for (GElf_Word i = symbols->chain ? symbols->first_hashed : 1; i < symbols->count; i++) {
        GElf_Word hash = symbols->chain ? symbols->chain[i - symbols->first_hashed]
                                        : symbols_hash(symbols_at(symbols, i).name);
        if (symbols->chain && i + PREFETCH_DISTANCE < symbols->count)
            __builtin_prefetch(slot_first(
                table, symbols->chain[i + PREFETCH_DISTANCE - symbols->first_hashed] | 1));
        add_definition(table, (struct definition){hash | 1, file, i});
    }
}

/* The first definition answers, but any of them may be the version that is wanted. */
static void add_import(struct definitions *table, size_t user, const char *name)
{
    GElf_Word hash = symbols_hash(name) | 1;
    bool answered = false;
    for (struct definition *slot = slot_first(table, hash); slot->hash;
         slot = slot_next(table, slot)) {
        if (slot->hash != hash)
            continue;
        size_t provider = table->graph->files[slot->file].node;
        table->graph->nodes[provider].lookups += !answered;
        answered = true;
        if (symbol_of(table, slot).type == STT_GNU_IFUNC)
            tie(table, provider, user, TIE_RESOLVER);
    }
}

static void add_imports(struct definitions *table, size_t file)
{
    const struct symbols *symbols = &table->files[file]->symbols;
    size_t end = symbols->chain ? symbols->first_hashed : symbols->count;
    for (size_t i = 1; i < end; i++) {
        struct symbol symbol = symbols_at(symbols, i);
        if (!symbol.defined)
            add_import(table, table->graph->files[file].node, symbol.name);
    }
}

/* Slots are touched at random, so page faults and TLB misses are most of the work. */
static struct definition *slots_map(size_t size)
{
    void *slots = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (slots == MAP_FAILED)
        return NULL;
    madvise(slots, size, MADV_HUGEPAGE);
    return slots;
}

bool graph_read_symbols(struct graph *graph)
{
    AUTO_BINDINGS struct bindings bindings = {0};
    AUTO_FREE struct mapped **files = XNEWVEC(struct mapped *, graph->file_count);
    size_t total = 0;
    for (size_t i = 0; i < graph->file_count; i++) {
        files[i] = bindings_file(&bindings, graph->files[i].dso);
        if (files[i]->problem)
            return false;
        total += files[i]->symbols.count;
        /* The binary's own run last whatever the order. */
        if (i > 0 && constructors_matter(&files[i]->dso, &files[i]->symbols))
            graph->nodes[graph->files[i].node].constructs = true;
    }
    if (total > INT32_MAX / 2)
        return false;
    unsigned bits = 4;
    while (((size_t)1 << bits) < total + total / 2)
        bits++;
    size_t size = sizeof(struct definition) << bits;
    struct definition *slots = slots_map(size);
    if (!slots)
        return false;
    AUTO_FREE unsigned char *tied = xcalloc(graph->node_count, graph->node_count);
    struct definitions table = {graph, files, slots, bits, tied};
    for (GElf_Word i = 1; i < graph->file_count; i++)
        add_definitions(&table, i);
    for (size_t i = 0; i < graph->file_count; i++)
        add_imports(&table, i);
    munmap(slots, size);
    return true;
}
