#include "layouts/fuse/tables.h"

#include "base/text.h"

enum {
    FIRST_VERSION = 2,
    VERSION_HIDDEN = 0x8000,
    BLOOM_SHIFT = 26
};

struct writer {
    struct canvas *canvas;
    struct interface *interface;
    struct bytes *dynamic;
    struct bytes wanted; /* version_node: those needed; their indexes follow the defined ones' */
    GElf_Word bucket_count, first_hashed;
};

void tables_tag(struct bytes *dynamic, GElf_Sxword tag, GElf_Xword value)
{
    Elf64_Dyn entry = {tag, {value}};
    BYTES_ADD(dynamic, entry);
}

static size_t add_table(struct writer *writer, const char *name, GElf_Sxword tag, Elf64_Shdr header,
                        const struct bytes *contents)
{
    header.sh_size = contents->size;
    size_t index = canvas_add(writer->canvas, name, header, contents->data);
    tables_tag(writer->dynamic, tag, canvas_section(writer->canvas, index)->sh_addr);
    return index;
}

static GElf_Word bucket_of(const struct writer *writer, const struct entry *entry)
{
    return entry->hash % writer->bucket_count; // NOLINT(clang-analyzer-core.DivideZero): never 0
}

/* Undefined symbols first, then the defined ones by bucket, as the hash table needs them. */
static struct entry **sort_entries(struct writer *writer)
{
    size_t count = HASH_COUNT(writer->interface->entries);
    writer->bucket_count = (GElf_Word)(count / 2 + 1);
    AUTO_FREE size_t *starts = XCNEWVEC(size_t, writer->bucket_count + 2);
    for (struct entry *entry = writer->interface->entries; entry; entry = entry->hh.next) {
        entry->index = entry->symbol.defined ? 1 + bucket_of(writer, entry) : 0;
        starts[entry->index + 1]++;
    }
    writer->first_hashed = (GElf_Word)starts[1] + 1;
    for (size_t i = 1; i <= writer->bucket_count; i++)
        starts[i] += starts[i - 1];
    struct entry **sorted = XCNEWVEC(struct entry *, count + 1);
    for (struct entry *entry = writer->interface->entries; entry; entry = entry->hh.next) {
        entry->index = (uint32_t)++starts[entry->index];
        sorted[entry->index - 1] = entry;
    }
    return sorted;
}

static void make_hash(const struct writer *writer, struct entry *const *sorted, struct bytes *table)
{
    GElf_Word bloom_count = 1;
    while (bloom_count < writer->bucket_count / 2)
        bloom_count *= 2;
    AUTO_FREE uint64_t *bloom = XCNEWVEC(uint64_t, bloom_count);
    AUTO_FREE GElf_Word *buckets = XCNEWVEC(GElf_Word, writer->bucket_count);
    AUTO_BYTES struct bytes chain = {0};
    for (struct entry *const *at = sorted + writer->first_hashed - 1; *at; at++) {
        GElf_Word hash = (*at)->hash, bucket = bucket_of(writer, *at);
        bloom[hash / 64 % bloom_count] |=
            UINT64_C(1) << hash % 64 | UINT64_C(1) << (hash >> BLOOM_SHIFT) % 64;
        if (!buckets[bucket])
            buckets[bucket] = (*at)->index;
        GElf_Word link = (hash & ~1u) | (!at[1] || bucket_of(writer, at[1]) != bucket);
        BYTES_ADD(&chain, link);
    }
    GElf_Word header[] = {writer->bucket_count, writer->first_hashed, bloom_count, BLOOM_SHIFT};
    BYTES_ADD(table, header);
    bytes_add(table, bloom, bloom_count * sizeof *bloom);
    bytes_add(table, buckets, writer->bucket_count * sizeof *buckets);
    bytes_add(table, chain.data, chain.size);
}

static GElf_Versym version_index(struct writer *writer, const char *name, const char *file)
{
    const struct strlist *defined = &writer->interface->defined_versions;
    for (size_t i = 0; !file && i < defined->count; i++)
        if (text_equal(defined->items[i], name))
            return (GElf_Versym)(FIRST_VERSION + i);
    if (!file)
        return VER_NDX_GLOBAL;
    const struct version_node *wanted = writer->wanted.data;
    size_t at = 0, count = BYTES_COUNT(&writer->wanted, struct version_node);
    while (at < count && !(text_equal(wanted[at].name, name) && text_equal(wanted[at].file, file)))
        at++;
    struct version_node node = {.name = name, .file = file};
    if (at == count)
        BYTES_ADD(&writer->wanted, node);
    return (GElf_Versym)(FIRST_VERSION + defined->count + at);
}

static void make_symbols(struct writer *writer, struct entry *const *sorted, struct bytes *table,
                         struct bytes *versions)
{
    bytes_add(table, &(Elf64_Sym){0}, sizeof(Elf64_Sym));
    bytes_add(versions, &(GElf_Versym){0}, sizeof(GElf_Versym));
    for (; *sorted; sorted++) {
        const struct symbol *symbol = &(*sorted)->symbol;
        bool is_placed = symbol->defined && symbol->section != SHN_ABS;
        Elf64_Sym entry = {
            .st_name = bytes_add_text(&writer->interface->strings, symbol->name),
            .st_info = ELF64_ST_INFO(symbol->binding, symbol->type),
            .st_shndx = is_placed ? (Elf64_Section)canvas_section_of(writer->canvas, symbol)
                                  : symbol->section,
            .st_value = symbol->value,
            .st_size = symbol->size,
        };
        GElf_Versym version = version_index(writer, symbol->version, symbol->version_file) |
                              (symbol->hidden_version ? VERSION_HIDDEN : 0);
        BYTES_ADD(table, entry);
        BYTES_ADD(versions, version);
    }
}

/* The first definition is the file's own name. Returns how many there are. */
static size_t make_definitions(struct writer *writer, const char *soname, struct bytes *table)
{
    const struct strlist *defined = &writer->interface->defined_versions;
    for (size_t i = 0; i <= defined->count; i++) {
        const char *name = i ? defined->items[i - 1] : soname;
        Elf64_Verdaux text = {.vda_name = bytes_add_text(&writer->interface->strings, name)};
        Elf64_Verdef node = {.vd_version = VER_DEF_CURRENT,
                             .vd_flags = i ? 0 : VER_FLG_BASE,
                             .vd_ndx = (Elf64_Half)(i + 1),
                             .vd_cnt = 1,
                             .vd_hash = (Elf64_Word)elf_hash(name),
                             .vd_aux = sizeof node,
                             .vd_next = i < defined->count ? sizeof node + sizeof text : 0};
        BYTES_ADD(table, node);
        BYTES_ADD(table, text);
    }
    return defined->count + 1;
}

/* One record a version: the loader does not mind a file that comes up again. */
static size_t make_needs(struct writer *writer, struct bytes *table)
{
    struct interface *interface = writer->interface;
    const struct version_node *wanted = writer->wanted.data;
    size_t count = BYTES_COUNT(&writer->wanted, struct version_node);
    for (size_t i = 0; i < count; i++) {
        Elf64_Vernaux version = {
            .vna_hash = (Elf64_Word)elf_hash(wanted[i].name),
            .vna_other = (Elf64_Half)(FIRST_VERSION + interface->defined_versions.count + i),
            .vna_name = bytes_add_text(&interface->strings, wanted[i].name)};
        Elf64_Verneed file = {.vn_version = VER_NEED_CURRENT,
                              .vn_cnt = 1,
                              .vn_file = bytes_add_text(&interface->strings, wanted[i].file),
                              .vn_aux = sizeof file,
                              .vn_next = i + 1 < count ? sizeof file + sizeof version : 0};
        BYTES_ADD(table, file);
        BYTES_ADD(table, version);
    }
    return count;
}

static void tag_names(struct writer *writer, const char *soname, const char *runpath)
{
    struct bytes *strings = &writer->interface->strings;
    const struct strlist *needed = &writer->interface->needed;
    for (size_t i = 0; i < needed->count; i++)
        tables_tag(writer->dynamic, DT_NEEDED, bytes_add_text(strings, needed->items[i]));
    tables_tag(writer->dynamic, DT_SONAME, bytes_add_text(strings, soname));
    tables_tag(writer->dynamic, DT_RUNPATH, bytes_add_text(strings, runpath));
}

size_t tables_add(struct canvas *canvas, struct interface *interface, const char *soname,
                  const char *runpath, bool needs_relr, struct bytes *dynamic)
{
    struct writer writer = {.canvas = canvas, .interface = interface, .dynamic = dynamic};
    if (needs_relr) {
        strlist_add_unique(&interface->needed, "libc.so.6");
        version_index(&writer, "GLIBC_ABI_DT_RELR", "libc.so.6");
    }
    tag_names(&writer, soname, runpath);
    AUTO_FREE struct entry **sorted = sort_entries(&writer);
    AUTO_BYTES struct bytes hash = {0}, symbols = {0}, versions = {0}, defined = {0}, needs = {0};
    make_hash(&writer, sorted, &hash);
    make_symbols(&writer, sorted, &symbols, &versions);
    Elf64_Word defined_count = (Elf64_Word)make_definitions(&writer, soname, &defined);
    Elf64_Word needs_count = (Elf64_Word)make_needs(&writer, &needs);
    bytes_free(&writer.wanted);

    Elf64_Word strings = (Elf64_Word)add_table(
        &writer, ".dynstr", DT_STRTAB, (Elf64_Shdr){.sh_type = SHT_STRTAB}, &interface->strings);
    Elf64_Word table = (Elf64_Word)add_table(&writer, ".dynsym", DT_SYMTAB,
                                             (Elf64_Shdr){.sh_type = SHT_DYNSYM,
                                                          .sh_link = strings,
                                                          .sh_info = 1,
                                                          .sh_entsize = sizeof(Elf64_Sym)},
                                             &symbols);
    add_table(&writer, ".gnu.hash", DT_GNU_HASH,
              (Elf64_Shdr){.sh_type = SHT_GNU_HASH, .sh_link = table}, &hash);
    add_table(&writer, ".gnu.version", DT_VERSYM,
              (Elf64_Shdr){
                  .sh_type = SHT_GNU_versym, .sh_link = table, .sh_entsize = sizeof(GElf_Versym)},
              &versions);
    add_table(&writer, ".gnu.version_d", DT_VERDEF,
              (Elf64_Shdr){.sh_type = SHT_GNU_verdef, .sh_link = strings, .sh_info = defined_count},
              &defined);
    tables_tag(dynamic, DT_VERDEFNUM, defined_count);
    if (needs_count) {
        add_table(
            &writer, ".gnu.version_r", DT_VERNEED,
            (Elf64_Shdr){.sh_type = SHT_GNU_verneed, .sh_link = strings, .sh_info = needs_count},
            &needs);
        tables_tag(dynamic, DT_VERNEEDNUM, needs_count);
    }
    tables_tag(dynamic, DT_STRSZ, interface->strings.size);
    tables_tag(dynamic, DT_SYMENT, sizeof(Elf64_Sym));
    return table;
}
