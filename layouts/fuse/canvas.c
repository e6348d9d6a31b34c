#include "layouts/fuse/canvas.h"

void canvas_init(struct canvas *canvas, const struct machine *machine)
{
    /* Pages of these two cost nothing until they are written. */
    *canvas = (struct canvas){.machine = machine,
                              .memory = xcalloc(CANVAS_LIMIT, 1),
                              .relative = XCNEWVEC(uint64_t, CANVAS_LIMIT / 8 / 64 + 1)};
    canvas_describe(canvas, "", (Elf64_Shdr){0});
}

void canvas_free(struct canvas *canvas)
{
    free(canvas->memory);
    free(canvas->relative);
    bytes_free(&canvas->loads);
    bytes_free(&canvas->segments);
    bytes_free(&canvas->sections);
    bytes_free(&canvas->section_names);
}

void canvas_begin_segment(struct canvas *canvas, GElf_Word flags)
{
    GElf_Xword page = canvas->machine->page_size;
    /* The same place in a later page, so that the file needs no padding. */
    if (canvas->size && canvas->size + 2 * page < CANVAS_LIMIT)
        canvas->size = align_up(canvas->size, 64) + page;
    Elf64_Phdr load = {
        .p_type = PT_LOAD, .p_flags = flags, .p_vaddr = canvas->size, .p_align = page};
    BYTES_ADD(&canvas->loads, load);
}

Elf64_Phdr *canvas_last_load(const struct canvas *canvas)
{
    return (Elf64_Phdr *)canvas->loads.data + BYTES_COUNT(&canvas->loads, Elf64_Phdr) - 1;
}

size_t canvas_describe(struct canvas *canvas, const char *name, Elf64_Shdr header)
{
    header.sh_name = bytes_add_text(&canvas->section_names, name);
    return BYTES_ADD(&canvas->sections, header) / sizeof header;
}

size_t canvas_add(struct canvas *canvas, const char *name, Elf64_Shdr header, const void *data)
{
    Elf64_Phdr *load = canvas_last_load(canvas);
    header.sh_addralign = header.sh_addralign ? header.sh_addralign : 8;
    header.sh_addr = align_up(canvas->size, header.sh_addralign);
    header.sh_flags |= SHF_ALLOC | (load->p_flags & PF_W ? SHF_WRITE : 0);
    if (header.sh_addr + header.sh_size >= CANVAS_LIMIT) {
        canvas->overflowed = true;
        header.sh_addr = header.sh_size = 0;
        return canvas_describe(canvas, name, header);
    }
    if (data)
        memcpy(canvas->memory + header.sh_addr, data, header.sh_size);
    canvas->size = header.sh_addr + header.sh_size;
    load->p_filesz = load->p_memsz = canvas->size - load->p_vaddr;
    return canvas_describe(canvas, name, header);
}

Elf64_Shdr *canvas_section(const struct canvas *canvas, size_t index)
{
    return (Elf64_Shdr *)canvas->sections.data + index;
}

size_t canvas_section_of(const struct canvas *canvas, const struct symbol *symbol)
{
    if (symbol->type == STT_TLS && canvas->tls_section)
        return canvas->tls_section;
    size_t low = 1, high = BYTES_COUNT(&canvas->sections, Elf64_Shdr);
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(canvas_section(canvas, middle)->sh_addr <= symbol->value ? &low : &high) = middle;
    }
    return low;
}

void canvas_cover(struct canvas *canvas, GElf_Word type, size_t section)
{
    const Elf64_Shdr *header = canvas_section(canvas, section);
    Elf64_Phdr segment = {.p_type = type,
                          .p_flags = type == PT_DYNAMIC ? PF_R | PF_W : PF_R,
                          .p_vaddr = header->sh_addr,
                          .p_filesz = header->sh_size,
                          .p_memsz = header->sh_size,
                          .p_align = header->sh_addralign};
    BYTES_ADD(&canvas->segments, segment);
}

uint64_t canvas_word(const struct canvas *canvas, GElf_Addr address)
{
    uint64_t value;
    memcpy(&value, canvas->memory + address, sizeof value);
    return value;
}

void canvas_set_word(struct canvas *canvas, GElf_Addr address, uint64_t value)
{
    memcpy(canvas->memory + address, &value, sizeof value);
}

void canvas_set_pointer(struct canvas *canvas, GElf_Addr address, GElf_Addr target)
{
    canvas_set_word(canvas, address, target);
    canvas->relative[address / 8 / 64] |= UINT64_C(1) << (address / 8 % 64);
}

bool canvas_is_pointer(const struct canvas *canvas, GElf_Addr address)
{
    return address % 8 == 0 && (canvas->relative[address / 8 / 64] >> (address / 8 % 64) & 1);
}
