#include "layouts/fuse/joined.h"

#include "elf/constructors.h"

enum {
    WORD = sizeof(GElf_Addr)
};

Elf64_Shdr joined_plan_thread_locals(struct part *const *members, size_t count)
{
    Elf64_Shdr section = {.sh_type = SHT_PROGBITS, .sh_flags = SHF_TLS, .sh_addralign = WORD};
    for (size_t i = 0; i < count; i++) {
        const GElf_Phdr *tls = dso_segment(&members[i]->file->dso, PT_TLS);
        if (!tls)
            continue;
        GElf_Xword alignment = tls->p_align > WORD ? tls->p_align : WORD;
        members[i]->tls_offset = align_up(section.sh_size, alignment) + tls->p_vaddr % alignment;
        section.sh_size = members[i]->tls_offset + tls->p_memsz;
        if (alignment > section.sh_addralign)
            section.sh_addralign = alignment;
    }
    return section;
}

void joined_add_thread_locals(struct canvas *canvas, struct part *const *members, size_t count,
                              Elf64_Shdr section)
{
    if (!section.sh_size)
        return;
    size_t index = canvas->tls_section = canvas_add(canvas, ".tdata", section, NULL);
    canvas_cover(canvas, PT_TLS, index);
    for (size_t i = 0; i < count && !canvas->overflowed; i++) {
        const GElf_Phdr *tls = dso_segment(&members[i]->file->dso, PT_TLS);
        if (!tls || !tls->p_filesz)
            continue;
        GElf_Addr from = tls->p_vaddr + members[i]->bias;
        GElf_Addr to = canvas_section(canvas, index)->sh_addr + members[i]->tls_offset;
        memcpy(canvas->memory + to, canvas->memory + from, tls->p_filesz);
        for (size_t at = 0; at < tls->p_filesz; at++)
            if (canvas_is_pointer(canvas, from + at))
                canvas_set_pointer(canvas, to + at, canvas_word(canvas, from + at));
    }
}

/* Most libraries have only idle ones, and calling each would cost a page fault. */
static void list_function(const struct part *member, GElf_Addr function, struct bytes *list)
{
    if (!constructor_is_idle(&member->file->dso, &member->file->symbols, function - member->bias))
        BYTES_ADD(list, function);
}

/* The single function, then the array: that is how constructors run, and destructors backwards. */
static void list_functions(const struct canvas *canvas, const struct part *member,
                           const GElf_Sxword tags[3], struct bytes *list)
{
    const struct dso *dso = &member->file->dso;
    if (dso_tag(dso, tags[0]))
        list_function(member, dso_tag(dso, tags[0]) + member->bias, list);
    GElf_Addr array = dso_tag(dso, tags[1]) + member->bias;
    for (size_t i = 0; i < dso_tag(dso, tags[2]) / WORD; i++)
        if (canvas_is_pointer(canvas, array + i * WORD))
            list_function(member, canvas_word(canvas, array + i * WORD), list);
}

static size_t add_list(struct canvas *canvas, const char *name, GElf_Word type,
                       const struct bytes *list)
{
    Elf64_Shdr section = {.sh_type = type, .sh_size = list->size, .sh_entsize = WORD};
    size_t index = canvas_add(canvas, name, section, NULL);
    section = *canvas_section(canvas, index);
    for (size_t i = 0; list->data && i < section.sh_size / WORD; i++)
        canvas_set_pointer(canvas, section.sh_addr + i * WORD, ((const GElf_Addr *)list->data)[i]);
    return index;
}

size_t joined_add_constructors(struct canvas *canvas, struct part *const *members, size_t count,
                               GElf_Addr first)
{
    static const GElf_Sxword tags[] = {DT_INIT, DT_INIT_ARRAY, DT_INIT_ARRAYSZ};
    AUTO_BYTES struct bytes list = {0};
    BYTES_ADD(&list, first);
    for (size_t i = 0; i < count; i++)
        list_functions(canvas, members[i], tags, &list);
    return add_list(canvas, ".init_array", SHT_INIT_ARRAY, &list);
}

size_t joined_add_destructors(struct canvas *canvas, struct part *const *members, size_t count)
{
    static const GElf_Sxword tags[] = {DT_FINI, DT_FINI_ARRAY, DT_FINI_ARRAYSZ};
    AUTO_BYTES struct bytes list = {0};
    for (size_t i = 0; i < count; i++)
        list_functions(canvas, members[i], tags, &list);
    return add_list(canvas, ".fini_array", SHT_FINI_ARRAY, &list);
}
