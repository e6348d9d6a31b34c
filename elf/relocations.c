#include "elf/relocations.h"

#include "base/alloc.h"

enum {
    PLT_TABLE = 2
};

bool relocations_begin(struct relocations *cursor, const struct dso *dso, struct error *error)
{
    struct {
        GElf_Addr address;
        GElf_Xword size;
        Elf_Type type;
    } tables[] = {
        {dso_tag(dso, DT_RELA), dso_tag(dso, DT_RELASZ), ELF_T_RELA},
        {dso_tag(dso, DT_REL), dso_tag(dso, DT_RELSZ), ELF_T_REL},
        {dso_tag(dso, DT_JMPREL), dso_tag(dso, DT_PLTRELSZ),
         dso_tag(dso, DT_PLTREL) == DT_REL ? ELF_T_REL : ELF_T_RELA},
    };
    *cursor = (struct relocations){0};
    GElf_Addr plt_end = tables[PLT_TABLE].address + tables[PLT_TABLE].size;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        GElf_Xword size = tables[i].size;
        /* Some linkers count the PLT's relocations in the main table's size too. */
        if (i != PLT_TABLE && size >= tables[PLT_TABLE].size && tables[i].address + size == plt_end)
            size -= tables[PLT_TABLE].size;
        if (size && !(cursor->tables[i] = dso_data(dso, tables[i].address, size, tables[i].type)))
            return fail(error, "%s: damaged: its relocations lie outside the file", dso->path);
    }
    return true;
}

static bool read_entry(Elf_Data *table, size_t index, GElf_Rela *entry)
{
    if (table->d_type == ELF_T_RELA)
        return gelf_getrela(table, (int)index, entry);
    GElf_Rel rel;
    if (!gelf_getrel(table, (int)index, &rel))
        return false;
    *entry = (GElf_Rela){rel.r_offset, rel.r_info, 0};
    return true;
}

bool relocations_next(struct relocations *cursor, struct relocation *relocation)
{
    for (; cursor->table < COUNT_OF(cursor->tables); cursor->table++, cursor->index = 0) {
        Elf_Data *table = cursor->tables[cursor->table];
        GElf_Rela entry;
        if (table && read_entry(table, cursor->index++, &entry)) {
            *relocation = (struct relocation){entry.r_offset, GELF_R_TYPE(entry.r_info),
                                              GELF_R_SYM(entry.r_info), entry.r_addend,
                                              cursor->table == PLT_TABLE};
            return true;
        }
    }
    return false;
}
