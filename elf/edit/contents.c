#include "elf/edit/contents.h"

#include <string.h>

#include "base/text.h"

struct section {
    GElf_Shdr header;
    const char *name;
};

static bool section_read(const struct dso *dso, size_t index, struct section *section)
{
    size_t names;
    return elf_getshdrstrndx(dso->elf, &names) == 0 &&
           gelf_getshdr(elf_getscn(dso->elf, index), &section->header) &&
           (section->name = elf_strptr(dso->elf, names, section->header.sh_name));
}

static size_t section_count(const struct dso *dso)
{
    size_t count;
    return elf_getshdrnum(dso->elf, &count) == 0 ? count : 0;
}

/* verify_edit compares what the loader's tables mean. patchelf renumbers the sections in .symtab.
 */
static bool is_rewritten(const GElf_Shdr *header)
{
    GElf_Word type = header->sh_type;
    return type == SHT_DYNAMIC || type == SHT_DYNSYM || type == SHT_SYMTAB ||
           type == SHT_GNU_verdef || type == SHT_GNU_verneed ||
           (type == SHT_STRTAB && (header->sh_flags & SHF_ALLOC));
}

/* No code refers to these, so they may make way for more program headers. */
static bool may_move(const struct section *section)
{
    GElf_Word type = section->header.sh_type;
    return type == SHT_NOTE || type == SHT_HASH || type == SHT_GNU_HASH || type == SHT_GNU_versym ||
           type == SHT_REL || type == SHT_RELA || text_equal(section->name, ".interp");
}

static const char *bytes_at(const struct dso *dso, GElf_Off offset, GElf_Xword length)
{
    size_t size;
    const char *bytes = elf_rawfile(dso->elf, &size);
    return bytes && offset <= size && length <= size - offset ? bytes + offset : NULL;
}

static bool same_section(const struct dso *old, const struct section *a, const struct dso *new,
                         const struct section *b)
{
    GElf_Xword size = a->header.sh_size;
    if (!text_equal(a->name, b->name) || a->header.sh_type != b->header.sh_type ||
        a->header.sh_flags != b->header.sh_flags || size != b->header.sh_size ||
        (a->header.sh_addr != b->header.sh_addr && !may_move(a)))
        return false;
    if (a->header.sh_type == SHT_NOBITS || !size)
        return true;
    /* The bytes that count are those that the loader maps there. */
    const GElf_Phdr *load = dso_segment_at(new, b->header.sh_addr);
    if ((b->header.sh_flags & SHF_ALLOC) &&
        (!load || b->header.sh_addr - load->p_vaddr != b->header.sh_offset - load->p_offset))
        return false;
    const char *before = bytes_at(old, a->header.sh_offset, size);
    const char *after = bytes_at(new, b->header.sh_offset, size);
    return before && after && memcmp(before, after, size) == 0;
}

/* patchelf sorts the sections, but few change places, so each search starts where the last ended.
 */
static bool find_section(const struct dso *old, const struct section *wanted, const struct dso *new,
                         size_t *index)
{
    size_t count = section_count(new);
    for (size_t left = count; left--;) {
        struct section section;
        *index = (*index + 1) % count;
        if (section_read(new, *index, &section) && same_section(old, wanted, new, &section))
            return true;
    }
    return false;
}

/* These describe tables that may move, or are the edit's to change. */
static bool segment_may_change(GElf_Word type)
{
    return type == PT_PHDR || type == PT_DYNAMIC || type == PT_INTERP || type == PT_NOTE ||
           type == PT_GNU_PROPERTY || type == PT_GNU_STACK;
}

static bool find_segment(const GElf_Phdr *wanted, const struct dso *new)
{
    for (size_t i = 0; i < new->segment_count; i++) {
        const GElf_Phdr *segment = &new->segments[i];
        if (segment->p_type == wanted->p_type && segment->p_flags == wanted->p_flags &&
            segment->p_vaddr == wanted->p_vaddr && segment->p_filesz == wanted->p_filesz &&
            segment->p_memsz == wanted->p_memsz)
            return true;
    }
    return false;
}

bool contents_verify(const struct dso *source, const char *target, struct error *error)
{
    AUTO_DSO struct dso result = {0};
    if (!dso_open(&result, target, DSO_MAPPED, error))
        return false;
    for (size_t i = 0; i < source->segment_count; i++) {
        const GElf_Phdr *segment = &source->segments[i];
        if (!segment_may_change(segment->p_type) && !find_segment(segment, &result))
            return fail(error, "the edited copy has the wrong segments, and was discarded");
    }
    for (size_t i = 1, found = 0; i < section_count(source); i++) {
        struct section section;
        if (!section_read(source, i, &section))
            return fail(error, "damaged: its section headers cannot be read");
        if (!is_rewritten(&section.header) && !find_section(source, &section, &result, &found))
            return fail(error, "the edited copy has the wrong %s, and was discarded", section.name);
    }
    return true;
}
