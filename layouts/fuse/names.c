#include "layouts/fuse/names.h"

static bool is_code(const struct dso *dso, const struct symbol *symbol)
{
    if (!symbol->defined || symbol->section >= SHN_LORESERVE || !*symbol->name)
        return false;
    if (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC)
        return true;
    /* Some compilers type their code as data. Arm's "$x" only marks where code starts. */
    GElf_Shdr section;
    return *symbol->name != '$' && gelf_getshdr(elf_getscn(dso->elf, symbol->section), &section) &&
           (section.sh_flags & SHF_EXECINSTR);
}

static void add_name(struct names *names, const struct canvas *canvas, const struct part *member,
                     struct symbol symbol)
{
    if (!is_code(&member->file->dso, &symbol))
        return;
    symbol.value += member->bias;
    Elf64_Sym entry = {.st_name = bytes_add_text(&names->strings, symbol.name),
                       .st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC),
                       .st_shndx = (Elf64_Section)canvas_section_of(canvas, &symbol),
                       .st_value = symbol.value,
                       .st_size = symbol.size};
    BYTES_ADD(&names->symbols, entry);
}

/* False if the member was stripped. */
static bool add_all_names(struct names *names, const struct canvas *canvas,
                          const struct part *member)
{
    Elf *elf = member->file->dso.elf;
    GElf_Shdr header = {0};
    Elf_Scn *section = NULL;
    while (header.sh_type != SHT_SYMTAB)
        if (!(section = elf_nextscn(elf, section)) || !gelf_getshdr(section, &header))
            return false;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym entry;
    for (int i = 1; gelf_getsym(data, i, &entry); i++) {
        const char *name = elf_strptr(elf, header.sh_link, entry.st_name);
        add_name(names, canvas, member,
                 (struct symbol){.name = name ? name : "",
                                 .defined = entry.st_shndx != SHN_UNDEF,
                                 .type = GELF_ST_TYPE(entry.st_info),
                                 .section = entry.st_shndx,
                                 .value = entry.st_value,
                                 .size = entry.st_size});
    }
    return true;
}

void names_gather(struct names *names, const struct canvas *canvas, struct part *const *members,
                  size_t count)
{
    bytes_add(&names->symbols, &(Elf64_Sym){0}, sizeof(Elf64_Sym));
    bytes_add_text(&names->strings, "");
    for (size_t i = 0; i < count; i++) {
        const struct symbols *symbols = &members[i]->file->symbols;
        if (add_all_names(names, canvas, members[i]))
            continue;
        for (size_t index = 1; index < symbols->count; index++)
            add_name(names, canvas, members[i], symbols_at(symbols, index));
    }
}
