#include "layouts/fuse/pack.h"

#include "layouts/fuse/tables.h"
#include "layouts/helpers/fuse/tables.h"

enum {
    WORD = sizeof(GElf_Addr),
    PAGE = 4096,
    RUN_PAGES = 256 /* few system calls, yet a run stays in the processor's cache */
};

static void add_entry(const struct canvas *canvas, struct bytes *table, struct fixup fixup)
{
    GElf_Xword symbol = fixup.symbol ? fixup.symbol->index : 0;
    Elf64_Rela entry = {fixup.address, ELF64_R_INFO(symbol, canvas->machine->types[fixup.kind]),
                        fixup.addend};
    BYTES_ADD(table, entry);
}

static void add_entries(const struct canvas *canvas, struct bytes *table, const struct bytes *list)
{
    for (size_t i = 0; i < BYTES_COUNT(list, struct fixup); i++)
        add_entry(canvas, table, ((const struct fixup *)list->data)[i]);
}

/* The first pointer at or after a word's address, or 0. */
static GElf_Addr next_pointer(const struct canvas *canvas, GElf_Addr address)
{
    for (size_t word = address / WORD; word * WORD < canvas->size; word = (word | 63) + 1) {
        uint64_t bits = canvas->relative[word / 64] >> word % 64;
        if (bits)
            return (word + (size_t)__builtin_ctzll(bits)) * WORD;
    }
    return 0;
}

/* DT_RELR's format: an address, then bitmaps of 63 words each for as long as they are not empty. */
static void pack_pointers(const struct canvas *canvas, struct bytes *packed)
{
    for (GElf_Addr at = next_pointer(canvas, 0); at;) {
        BYTES_ADD(packed, at);
        GElf_Addr start = at + WORD;
        for (at = next_pointer(canvas, start); at && at - start < 63 * WORD; start += 63 * WORD) {
            uint64_t bitmap = 1;
            for (; at && at - start < 63 * WORD; at = next_pointer(canvas, at + WORD))
                bitmap |= UINT64_C(2) << (at - start) / WORD;
            BYTES_ADD(packed, bitmap);
        }
    }
}

/* By symbol, so that the loader's cache of the last look-up answers all but one of each. */
static int compare_by_symbol(const void *a, const void *b)
{
    const Elf64_Rela *first = a, *second = b;
    if (first->r_info != second->r_info)
        return first->r_info < second->r_info ? -1 : 1;
    return (first->r_offset > second->r_offset) - (first->r_offset < second->r_offset);
}

static void leave_imports(const struct canvas *canvas, const struct bytes *imports,
                          struct bytes *table)
{
    size_t start = table->size;
    add_entries(canvas, table, imports);
    if (table->size > start)
        qsort((char *)table->data + start, BYTES_COUNT(imports, struct fixup), sizeof(Elf64_Rela),
              compare_by_symbol);
}

static int compare_by_address(const void *a, const void *b)
{
    const struct starter_import *first = a, *second = b;
    return (first->address > second->address) - (first->address < second->address);
}

/* The loader fills one GOT slot a symbol, and the start-up code copies it to where it is used. */
static void spread_imports(struct canvas *canvas, const struct packing *packing,
                           struct bytes *table, struct bytes *copies)
{
    AUTO_FREE bool *is_filled = XCNEWVEC(bool, packing->got_count);
    const struct fixup *fixup = packing->fixups->imports.data;
    for (size_t left = BYTES_COUNT(&packing->fixups->imports, struct fixup); left--; fixup++) {
        struct starter_import copy = {(uint32_t)fixup->address, fixup->symbol->slot};
        BYTES_ADD(copies, copy);
        canvas_set_word(canvas, fixup->address, (uint64_t)fixup->addend);
        if (!is_filled[copy.slot])
            add_entry(canvas, table,
                      (struct fixup){packing->got + copy.slot * WORD, 0, fixup->symbol, KIND_GOT});
        is_filled[copy.slot] = true;
    }
    if (copies->size)
        qsort(copies->data, BYTES_COUNT(copies, struct starter_import),
              sizeof(struct starter_import), compare_by_address);
}

static void list_written_pages(const struct canvas *canvas, const struct bytes *copies,
                               struct bytes *runs)
{
    size_t count = canvas->size / PAGE + 1;
    AUTO_FREE bool *is_written = XCNEWVEC(bool, count + 1);
    for (GElf_Addr at = 0; (at = next_pointer(canvas, at)); at = align_down(at, PAGE) + PAGE)
        is_written[at / PAGE] = true;
    for (size_t i = 0; i < BYTES_COUNT(copies, struct starter_import); i++)
        is_written[((const struct starter_import *)copies->data)[i].address / PAGE] = true;
    for (size_t page = 0, end; page < count; page = end + (end == page)) {
        for (end = page; is_written[end] && end - page < RUN_PAGES;)
            end++;
        struct starter_span run = {(uint32_t)(page * PAGE), (uint32_t)((end - page) * PAGE)};
        if (run.size)
            BYTES_ADD(runs, run);
    }
}

static struct starter_span add_span(struct canvas *canvas, const char *name, GElf_Word type,
                                    const struct bytes *contents)
{
    Elf64_Shdr section = {.sh_type = type, .sh_size = contents->size};
    section.sh_entsize = type == SHT_RELR ? WORD : 0;
    if (contents->size)
        section = *canvas_section(canvas, canvas_add(canvas, name, section, contents->data));
    return (struct starter_span){(uint32_t)section.sh_addr, (uint32_t)section.sh_size};
}

static void pack_fast(struct canvas *canvas, const struct packing *packing, struct bytes *table,
                      struct starter_tables *tables)
{
    AUTO_BYTES struct bytes pointers = {0}, copies = {0}, runs = {0};
    pack_pointers(canvas, &pointers);
    spread_imports(canvas, packing, table, &copies);
    list_written_pages(canvas, &copies, &runs);
    tables->written = add_span(canvas, ".soflav.written", SHT_PROGBITS, &runs);
    tables->pointers = add_span(canvas, ".soflav.pointers", SHT_PROGBITS, &pointers);
    tables->imports = add_span(canvas, ".soflav.imports", SHT_PROGBITS, &copies);
}

static void pack_relr(struct canvas *canvas, struct bytes *dynamic)
{
    AUTO_BYTES struct bytes pointers = {0};
    pack_pointers(canvas, &pointers);
    struct starter_span span = add_span(canvas, ".relr.dyn", SHT_RELR, &pointers);
    tables_tag(dynamic, DT_RELR, span.address);
    tables_tag(dynamic, DT_RELRSZ, span.size);
    tables_tag(dynamic, DT_RELRENT, WORD);
}

static void pack_plain(const struct canvas *canvas, struct bytes *table, struct bytes *dynamic)
{
    for (GElf_Addr at = 0; (at = next_pointer(canvas, at)); at += WORD)
        add_entry(canvas, table,
                  (struct fixup){at, (GElf_Sxword)canvas_word(canvas, at), NULL, KIND_RELATIVE});
    tables_tag(dynamic, DT_RELACOUNT, BYTES_COUNT(table, Elf64_Rela));
}

void pack_relocations(struct canvas *canvas, const struct packing *packing, struct bytes *dynamic)
{
    const struct starter *starter = packing->starter;
    struct starter_tables tables = {.self = (uint32_t)starter->tables,
                                    .got = (uint32_t)packing->got};
    AUTO_BYTES struct bytes table = {0};
    if (packing->form == FUSE_FAST)
        pack_fast(canvas, packing, &table, &tables);
    else if (packing->form == FUSE_RELR)
        pack_relr(canvas, dynamic);
    else
        pack_plain(canvas, &table, dynamic);
    if (packing->form != FUSE_FAST)
        leave_imports(canvas, &packing->fixups->imports, &table);
    add_entries(canvas, &table, &packing->fixups->others);
    /* The loader calls resolvers last and in order, so the members' own find their data ready. */
    if (packing->form == FUSE_FAST)
        add_entry(canvas, &table,
                  (struct fixup){packing->got, (GElf_Sxword)starter->unpack, NULL, KIND_INDIRECT});
    add_entries(canvas, &table, &packing->fixups->indirect);

    tables.sealed = add_span(canvas, ".soflav.sealed", SHT_PROGBITS, packing->sealed);
    memcpy(canvas->memory + starter->tables, &tables, sizeof tables);
    Elf64_Shdr section = {.sh_type = SHT_RELA,
                          .sh_size = table.size,
                          .sh_link = (Elf64_Word)packing->symbol_section,
                          .sh_entsize = sizeof(Elf64_Rela)};
    size_t index = canvas_add(canvas, ".rela.dyn", section, table.data);
    tables_tag(dynamic, DT_RELA, canvas_section(canvas, index)->sh_addr);
    tables_tag(dynamic, DT_RELASZ, table.size);
    tables_tag(dynamic, DT_RELAENT, sizeof(Elf64_Rela));
}
