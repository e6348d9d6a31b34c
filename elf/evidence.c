#include "elf/evidence.h"

#include <string.h>

#include "base/text.h"
#include "elf/symbols.h"

bool evidence_exports(const struct dso *dso, const char *symbol)
{
    AUTO_SYMBOLS struct symbols symbols = {0};
    struct error ignored;
    return symbols_read(&symbols, dso, &ignored) && symbols_find(&symbols, symbol, 0) != 0;
}

/* A weak definition is a stand-in that the real one overrides, so it proves nothing. */
static bool table_defines(Elf *elf, Elf_Scn *table, size_t strings, const char *name)
{
    /* Most files do not hold the name at all, which is quicker to see than each symbol is. */
    const Elf_Data *names = elf_getdata(elf_getscn(elf, strings), NULL);
    if (!names || !names->d_buf || !memmem(names->d_buf, names->d_size, name, strlen(name) + 1))
        return false;
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;
    for (int i = 1; data && gelf_getsym(data, i, &symbol); i++)
        if (symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
            GELF_ST_BIND(symbol.st_info) != STB_WEAK &&
            text_equal(elf_strptr(elf, strings, symbol.st_name), name))
            return true;
    return false;
}

bool evidence_defines(const struct dso *dso, const char *symbol)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(dso->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB &&
            table_defines(dso->elf, section, header.sh_link, symbol))
            return true;
    return evidence_exports(dso, symbol);
}

bool evidence_holds_text(const struct dso *dso, const char *text)
{
    for (size_t i = 0; i < dso->segment_count; i++) {
        const GElf_Phdr *segment = &dso->segments[i];
        if (segment->p_type != PT_LOAD || (segment->p_flags & PF_W))
            continue;
        const Elf_Data *data = dso_data(dso, segment->p_vaddr, segment->p_filesz, ELF_T_BYTE);
        if (data && data->d_size && memmem(data->d_buf, data->d_size, text, strlen(text)))
            return true;
    }
    return false;
}
