#include "layouts/fuse/write.h"

#include <stdio.h>

/* Each segment goes at the next file offset that the loader can map to its address. Returns the
 * end of the last. */
static GElf_Off assign_offsets(struct canvas *canvas)
{
    Elf64_Phdr *loads = canvas->loads.data, *others = canvas->segments.data;
    size_t section = 1, section_count = BYTES_COUNT(&canvas->sections, Elf64_Shdr);
    GElf_Off end = 0;
    for (Elf64_Phdr *load = loads; load < loads + BYTES_COUNT(&canvas->loads, Elf64_Phdr); load++) {
        load->p_offset = end + ((load->p_vaddr - end) & (load->p_align - 1));
        load->p_paddr = load->p_vaddr;
        end = load->p_offset + load->p_filesz;
        GElf_Off shift = load->p_offset - load->p_vaddr;
        for (; section < section_count; section++) {
            Elf64_Shdr *header = canvas_section(canvas, section);
            if (header->sh_addr + header->sh_size > load->p_vaddr + load->p_memsz)
                break;
            header->sh_offset = header->sh_addr + shift;
        }
        for (size_t i = 0; i < BYTES_COUNT(&canvas->segments, Elf64_Phdr); i++) {
            others[i].p_paddr = others[i].p_vaddr;
            if (others[i].p_vaddr - load->p_vaddr < load->p_memsz)
                others[i].p_offset = others[i].p_vaddr + shift;
        }
    }
    return end;
}

static bool write_at(FILE *file, GElf_Off offset, const void *data, size_t size)
{
    return fseeko(file, (off_t)offset, SEEK_SET) == 0 && fwrite(data, 1, size, file) == size;
}

/* Writes a section that is not loaded at `*end`, and moves that on. `contents` may be the table of
 * section names itself, which naming the section makes longer. */
static bool write_section(FILE *file, struct canvas *canvas, const char *name, Elf64_Shdr header,
                          const struct bytes *contents, GElf_Off *end)
{
    Elf64_Shdr *added = canvas_section(canvas, canvas_describe(canvas, name, header));
    added->sh_addralign = header.sh_entsize ? 8 : 1;
    added->sh_offset = align_up(*end, 8);
    added->sh_size = contents->size;
    *end = added->sh_offset + added->sh_size;
    return write_at(file, added->sh_offset, contents->data, contents->size);
}

static void fill_headers(struct canvas *canvas, GElf_Off section_table)
{
    size_t section_count = BYTES_COUNT(&canvas->sections, Elf64_Shdr);
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                    ELFOSABI_GNU},
        .e_type = ET_DYN,
        .e_machine = canvas->machine->number,
        .e_version = EV_CURRENT,
        .e_phoff = sizeof header,
        .e_shoff = section_table,
        .e_ehsize = sizeof header,
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = (Elf64_Half)((canvas->loads.size + canvas->segments.size) / sizeof(Elf64_Phdr)),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (Elf64_Half)section_count,
        .e_shstrndx = (Elf64_Half)(section_count - 1),
    };
    unsigned char *at = mempcpy(canvas->memory, &header, sizeof header);
    at = mempcpy(at, canvas->loads.data, canvas->loads.size);
    memcpy(at, canvas->segments.data, canvas->segments.size);
}

static bool write_contents(FILE *file, struct canvas *canvas, const struct names *names)
{
    GElf_Off end = assign_offsets(canvas);
    Elf64_Shdr strings = {.sh_type = SHT_STRTAB};
    Elf64_Shdr symbols = {.sh_type = SHT_SYMTAB,
                          .sh_link = (Elf64_Word)BYTES_COUNT(&canvas->sections, Elf64_Shdr) + 1,
                          .sh_info = (Elf64_Word)BYTES_COUNT(&names->symbols, Elf64_Sym),
                          .sh_entsize = sizeof(Elf64_Sym)};
    if (!write_section(file, canvas, ".symtab", symbols, &names->symbols, &end) ||
        !write_section(file, canvas, ".strtab", strings, &names->strings, &end) ||
        !write_section(file, canvas, ".shstrtab", strings, &canvas->section_names, &end))
        return false;
    fill_headers(canvas, align_up(end, 8));
    const Elf64_Phdr *loads = canvas->loads.data;
    for (size_t i = 0; i < BYTES_COUNT(&canvas->loads, Elf64_Phdr); i++)
        if (!write_at(file, loads[i].p_offset, canvas->memory + loads[i].p_vaddr,
                      loads[i].p_filesz))
            return false;
    return write_at(file, align_up(end, 8), canvas->sections.data, canvas->sections.size);
}

bool write_canvas(struct canvas *canvas, const struct names *names, const char *path,
                  struct error *error)
{
    if (canvas->overflowed || BYTES_COUNT(&canvas->sections, Elf64_Shdr) + 3 >= SHN_LORESERVE)
        return fail(error, "the fused object would pass its limit of 2 GiB or %d sections",
                    SHN_LORESERVE);
    FILE *file = fopen(path, "wxe");
    if (!file)
        return fail_errno(error, "cannot create %s", path);
    bool written = write_contents(file, canvas, names);
    return (fclose(file) == 0 && written) || fail_errno(error, "cannot write %s", path);
}
