#include "layouts/fuse/place.h"

#include "base/text.h"
#include "elf/evidence.h"

enum {
    ALIGNMENT_LIMIT = 2 << 20,
    SMALL_PAGE = 4096,
    /* Zeros up to this many are stored: that is cheaper for the loader than one more mapping. */
    STORED_ZEROS = 8192
};

static bool is_dead(const GElf_Shdr *section)
{
    static const GElf_Word types[] = {SHT_NOTE,        SHT_DYNSYM,     SHT_STRTAB,     SHT_HASH,
                                      SHT_GNU_HASH,    SHT_GNU_versym, SHT_GNU_verdef, SHT_RELA,
                                      SHT_GNU_verneed, SHT_RELR};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (section->sh_type == types[i])
            return true;
    return !(section->sh_flags & SHF_ALLOC) || !section->sh_size;
}

/* Where a segment's first live section starts; its end if it has none. Without section headers,
 * or in a writable segment, everything is kept. */
static GElf_Addr live_start(const struct dso *dso, const GElf_Phdr *segment)
{
    GElf_Addr start = segment->p_vaddr + segment->p_memsz;
    if ((segment->p_flags & PF_W) || !elf_nextscn(dso->elf, NULL))
        return segment->p_vaddr;
    GElf_Shdr section;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(dso->elf, at)) && gelf_getshdr(at, &section);)
        if (!is_dead(&section) && section.sh_addr >= segment->p_vaddr && section.sh_addr < start)
            start = section.sh_addr;
    return start;
}

bool place_is_writable(const struct dso *dso, GElf_Addr address, GElf_Xword size)
{
    for (size_t i = 0; i < dso->segment_count; i++) {
        const GElf_Phdr *segment = &dso->segments[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W) && size <= segment->p_filesz &&
            address - segment->p_vaddr <= segment->p_filesz - size)
            return true;
    }
    return false;
}

static bool is_sound(const GElf_Phdr *segment)
{
    return segment->p_vaddr < CANVAS_LIMIT && segment->p_memsz < CANVAS_LIMIT &&
           segment->p_filesz <= segment->p_memsz && segment->p_align <= ALIGNMENT_LIMIT &&
           !(segment->p_align & (segment->p_align - 1));
}

static bool holds(const struct dso *dso, GElf_Addr address, GElf_Xword size)
{
    return !size || place_is_writable(dso, address, size);
}

bool place_check(const struct dso *dso, struct error *error)
{
    GElf_Addr end = 0;
    for (size_t i = 0; i < dso->segment_count; i++) {
        const GElf_Phdr *segment = &dso->segments[i];
        bool is_load = segment->p_type == PT_LOAD;
        if ((is_load || segment->p_type == PT_TLS || segment->p_type == PT_GNU_RELRO) &&
            (!is_sound(segment) || (is_load && segment->p_vaddr < end)))
            return fail(error, "its segments overlap, or are too large or too strictly aligned");
        if (is_load && (segment->p_flags & PF_W) && (segment->p_flags & PF_X))
            return fail(error, "it has a segment that is both writable and executable");
        if (segment->p_type == PT_TLS && !holds(dso, segment->p_vaddr, segment->p_filesz))
            return fail(error, "its thread-local data is not in a writable segment");
        end = is_load ? segment->p_vaddr + segment->p_memsz : end;
    }
    if (!holds(dso, dso_tag(dso, DT_INIT_ARRAY), dso_tag(dso, DT_INIT_ARRAYSZ)) ||
        !holds(dso, dso_tag(dso, DT_FINI_ARRAY), dso_tag(dso, DT_FINI_ARRAYSZ)))
        return fail(error, "its constructor lists are not in a writable segment");
    return !evidence_defines(dso, "__ehdr_start") || fail(error, "it reads its own ELF header");
}

static void describe(struct canvas *canvas, const Elf64_Phdr *load, const char *suffix)
{
    bool is_code = load->p_flags & PF_X, is_data = load->p_flags & PF_W;
    Elf64_Shdr section = {.sh_type = SHT_PROGBITS,
                          .sh_flags =
                              SHF_ALLOC | (is_code ? SHF_EXECINSTR : 0) | (is_data ? SHF_WRITE : 0),
                          .sh_addr = load->p_vaddr,
                          .sh_size = load->p_filesz,
                          .sh_addralign = 1};
    const char *kind = is_code ? ".text" : is_data ? ".data" : ".rodata";
    AUTO_FREE char *name = concat(kind, suffix ? "." : "", suffix, NULL);
    if (section.sh_size)
        canvas_describe(canvas, name, section);
    section.sh_type = SHT_NOBITS;
    section.sh_addr += load->p_filesz;
    section.sh_size = load->p_memsz - load->p_filesz;
    AUTO_FREE char *zeros = concat(".bss.", suffix, NULL);
    if (section.sh_size)
        canvas_describe(canvas, zeros, section);
}

/* A hole is one more mapping for the kernel to make and undo, so a read-only segment grows over
 * one of a single page. */
static void close_gap(struct canvas *canvas, GElf_Addr next)
{
    Elf64_Phdr *last = canvas_last_load(canvas);
    GElf_Addr end = last->p_vaddr + last->p_memsz;
    if (!(last->p_flags & PF_W) && last->p_filesz == last->p_memsz &&
        align_up(end, SMALL_PAGE) + SMALL_PAGE == align_down(next, SMALL_PAGE))
        last->p_filesz = last->p_memsz = align_up(end, SMALL_PAGE) + 1 - last->p_vaddr;
}

static void place_segment(struct canvas *canvas, const struct dso *dso, const GElf_Phdr *segment,
                          GElf_Addr bias, const char *suffix)
{
    GElf_Addr start = live_start(dso, segment);
    GElf_Xword skipped = start - segment->p_vaddr, page = canvas->machine->page_size;
    if (skipped == segment->p_memsz)
        return;
    Elf64_Phdr load = {.p_type = PT_LOAD,
                       .p_flags = segment->p_flags,
                       .p_vaddr = start + bias,
                       .p_filesz = skipped < segment->p_filesz ? segment->p_filesz - skipped : 0,
                       .p_memsz = segment->p_memsz - skipped,
                       .p_align = segment->p_align < page ? SMALL_PAGE : page};
    Elf_Data *data = dso_data(dso, start, load.p_filesz, ELF_T_BYTE);
    if (data)
        memcpy(canvas->memory + load.p_vaddr, data->d_buf, data->d_size);
    if (load.p_memsz - load.p_filesz <= STORED_ZEROS)
        load.p_filesz = load.p_memsz;
    close_gap(canvas, load.p_vaddr);
    BYTES_ADD(&canvas->loads, load);
    describe(canvas, &load, suffix);
    canvas->size = load.p_vaddr + load.p_memsz;
}

bool place_library(struct canvas *canvas, const struct dso *dso, const char *suffix,
                   GElf_Addr *bias, struct error *error)
{
    GElf_Addr first = CANVAS_LIMIT, end = 0;
    GElf_Xword alignment = canvas->machine->page_size;
    for (size_t i = 0; i < dso->segment_count; i++) {
        const GElf_Phdr *segment = &dso->segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        GElf_Addr start = live_start(dso, segment);
        end = segment->p_vaddr + segment->p_memsz;
        first = start < end && start < first ? start : first;
        alignment = segment->p_align > alignment ? segment->p_align : alignment;
    }
    /* The loader aligns the whole object as its most demanding segment asks. */
    Elf64_Phdr *header = canvas->loads.data;
    header->p_align = alignment > header->p_align ? alignment : header->p_align;

    *bias = align_up(canvas->size, alignment) - align_down(first < end ? first : end, alignment);
    if (end + *bias >= CANVAS_LIMIT)
        return fail(error, "%s: the fused object would pass its limit of 2 GiB", dso->path);
    for (size_t i = 0; i < dso->segment_count; i++)
        if (dso->segments[i].p_type == PT_LOAD)
            place_segment(canvas, dso, &dso->segments[i], *bias, suffix);
    return true;
}
