#include "layouts/fuse/machine.h"

#include "base/alloc.h"

static const struct machine machines[] = {
    {EM_X86_64,
     4096,
     {R_X86_64_NONE, R_X86_64_RELATIVE, R_X86_64_IRELATIVE, R_X86_64_64, R_X86_64_GLOB_DAT,
      R_X86_64_JUMP_SLOT, R_X86_64_DTPMOD64, R_X86_64_DTPOFF64, R_X86_64_TPOFF64,
      R_X86_64_TLSDESC}},
    {EM_AARCH64,
     65536,
     {R_AARCH64_NONE, R_AARCH64_RELATIVE, R_AARCH64_IRELATIVE, R_AARCH64_ABS64, R_AARCH64_GLOB_DAT,
      R_AARCH64_JUMP_SLOT, R_AARCH64_TLS_DTPMOD, R_AARCH64_TLS_DTPREL, R_AARCH64_TLS_TPREL,
      R_AARCH64_TLSDESC}},
};

const struct machine *machine_of(const struct dso *dso)
{
    /* The image is built from this program's own structures, so byte orders must agree. */
    if (dso->header.e_ident[EI_CLASS] != ELFCLASS64 ||
        dso->header.e_ident[EI_DATA] != ELFDATA2LSB || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (machines[i].number == dso->header.e_machine)
            return &machines[i];
    return NULL;
}

enum relocation_kind machine_kind(const struct machine *machine, GElf_Word type)
{
    enum relocation_kind kind = KIND_NONE;
    while (kind < KIND_UNKNOWN && machine->types[kind] != type)
        kind++;
    return kind;
}
