#include "elf/versions.h"

#include <string.h>

#include "base/alloc.h"

/* An index has 15 bits, so a file that lists more nodes than this is going round in circles. */
enum {
    INDEX_MASK = 0x7fff
};

struct reader {
    struct versions *versions;
    const struct dso *dso;
    const Elf_Data *strings;
    size_t records;
};

/* The records are alike in both classes. libelf converts their byte order only as whole chains of
 * known length, which the dynamic section does not give, so they are read field by field. */
static bool read_record(struct reader *reader, GElf_Addr address, size_t size,
                        const GElf_Half **halves, const GElf_Word **words)
{
    if (++reader->records > 3 * INDEX_MASK)
        return false;
    Elf_Data *as_halves = dso_data(reader->dso, address, size, ELF_T_HALF);
    Elf_Data *as_words = dso_data(reader->dso, address, size, ELF_T_WORD);
    if (!as_halves || !as_words)
        return false;
    *halves = as_halves->d_buf;
    *words = as_words->d_buf;
    return true;
}

#define HALF(type, field) halves[offsetof(type, field) / sizeof(GElf_Half)]
#define WORD(type, field) words[offsetof(type, field) / sizeof(GElf_Word)]

static const char *string_at(const struct reader *reader, GElf_Word offset)
{
    return offset < reader->strings->d_size ? (const char *)reader->strings->d_buf + offset : NULL;
}

static bool add_node(struct versions *versions, size_t index, struct version_node node)
{
    index &= INDEX_MASK;
    for (; versions->count <= index; versions->count++) {
        versions->nodes = array_grow(versions->nodes, versions->count, sizeof node);
        versions->nodes[versions->count] = (struct version_node){0};
    }
    versions->nodes[index] = node;
    return node.name;
}

static bool read_defined(struct reader *reader)
{
    const GElf_Half *halves;
    const GElf_Word *words;
    for (GElf_Addr at = dso_tag(reader->dso, DT_VERDEF); at;) {
        if (!read_record(reader, at, sizeof(GElf_Verdef), &halves, &words))
            return false;
        GElf_Half index = HALF(GElf_Verdef, vd_ndx), flags = HALF(GElf_Verdef, vd_flags);
        GElf_Word next = WORD(GElf_Verdef, vd_next);
        if (!read_record(reader, at + WORD(GElf_Verdef, vd_aux), sizeof(GElf_Verdaux), &halves,
                         &words))
            return false;
        struct version_node node = {.name = string_at(reader, WORD(GElf_Verdaux, vda_name))};
        if (!(flags & VER_FLG_BASE) && !add_node(reader->versions, index, node))
            return false;
        at = next ? at + next : 0;
    }
    return true;
}

static bool read_needed_from(struct reader *reader, GElf_Addr at, const char *file)
{
    const GElf_Half *halves;
    const GElf_Word *words;
    while (file && read_record(reader, at, sizeof(GElf_Vernaux), &halves, &words)) {
        struct version_node node = {string_at(reader, WORD(GElf_Vernaux, vna_name)), file,
                                    HALF(GElf_Vernaux, vna_flags) & VER_FLG_WEAK};
        if (!add_node(reader->versions, HALF(GElf_Vernaux, vna_other), node))
            return false;
        if (!WORD(GElf_Vernaux, vna_next))
            return true;
        at += WORD(GElf_Vernaux, vna_next);
    }
    return false;
}

static bool read_needed(struct reader *reader)
{
    const GElf_Half *halves;
    const GElf_Word *words;
    for (GElf_Addr at = dso_tag(reader->dso, DT_VERNEED); at;) {
        if (!read_record(reader, at, sizeof(GElf_Verneed), &halves, &words) ||
            !read_needed_from(reader, at + WORD(GElf_Verneed, vn_aux),
                              string_at(reader, WORD(GElf_Verneed, vn_file))))
            return false;
        at = WORD(GElf_Verneed, vn_next) ? at + WORD(GElf_Verneed, vn_next) : 0;
    }
    return true;
}

bool versions_read(struct versions *versions, const struct dso *dso, const Elf_Data *strings,
                   struct error *error)
{
    *versions = (struct versions){0};
    struct reader reader = {versions, dso, strings, 0};
    return (read_defined(&reader) && read_needed(&reader)) ||
           fail(error, "%s: damaged: its symbol versions cannot be read", dso->path);
}
