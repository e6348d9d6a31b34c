#include "elf/constructors.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "elf/relocations.h"

/* Code is written in hexadecimal, in the order of its bytes; a dot stands for any digit. */
struct machine {
    GElf_Half number;
    const char *landing; /* may come before any function */
    const char *init, *fini, *clones, *finalise;
    const char *jump;
    /* A function that only passes one address to another, at -O2, -O1 and -O0. */
    struct {
        const char *to_branch, *rest;
    } calls[3];
    GElf_Addr (*branch_target)(const struct dso *dso, GElf_Addr end);
    GElf_Addr (*plt_slot)(const struct dso *dso, GElf_Addr at);
};

static const unsigned char *bytes_at(const struct dso *dso, GElf_Addr address, size_t size)
{
    const GElf_Phdr *segment = dso_segment_at(dso, address);
    if (!segment || size > segment->p_filesz - (address - segment->p_vaddr))
        return NULL;
    const unsigned char *file = (const unsigned char *)elf_rawfile(dso->elf, NULL);
    return file ? file + segment->p_offset + (address - segment->p_vaddr) : NULL;
}

/* Little-endian; 0 outside the file. */
static uint64_t number_at(const struct dso *dso, GElf_Addr address, size_t size)
{
    const unsigned char *bytes = bytes_at(dso, address, size);
    uint64_t number = 0;
    while (bytes && size-- > 0)
        number = number << 8 | bytes[size];
    return number;
}

/* The address after the code, or 0 if something else is there. */
static GElf_Addr match(const struct dso *dso, GElf_Addr at, const char *code)
{
    size_t digits = strlen(code);
    const unsigned char *bytes = at ? bytes_at(dso, at, digits / 2) : NULL;
    for (size_t i = 0; bytes && i < digits; i++)
        if (code[i] != '.' && code[i] != "0123456789abcdef"[bytes[i / 2] >> (i % 2 ? 0 : 4) & 15])
            return 0;
    return bytes ? at + digits / 2 : 0;
}

static GElf_Addr skip(const struct dso *dso, GElf_Addr at, const char *code)
{
    GElf_Addr after = match(dso, at, code);
    return after ? after : at;
}

static uint64_t sign_extend(uint64_t value, unsigned bits)
{
    uint64_t sign = (uint64_t)1 << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

static GElf_Addr x86_relative(const struct dso *dso, GElf_Addr end)
{
    return end ? end + sign_extend(number_at(dso, end - 4, 4), 32) : 0;
}

static GElf_Addr x86_plt_slot(const struct dso *dso, GElf_Addr at)
{
    /* mold loads the entry's number first, and a BND prefix may come before the jump. */
    at = skip(dso, skip(dso, at, "41bb........"), "f2");
    return x86_relative(dso, match(dso, at, "ff25........"));
}

static GElf_Addr arm_branch_target(const struct dso *dso, GElf_Addr end)
{
    uint64_t branch = end ? number_at(dso, end - 4, 4) : 0;
    return (branch >> 26 & 31) == 5 ? end - 4 + 4 * sign_extend(branch, 26) : 0;
}

/* adrp x16, PAGE; ldr x17, [x16, OFFSET] */
static GElf_Addr arm_plt_slot(const struct dso *dso, GElf_Addr at)
{
    uint64_t page = number_at(dso, at, 4), load = number_at(dso, at + 4, 4);
    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return 0;
    uint64_t pages = sign_extend((page >> 5 & 0x7ffff) << 2 | (page >> 29 & 3), 21);
    return (at & ~(GElf_Addr)0xfff) + (pages << 12) + 8 * (load >> 10 & 0xfff);
}

static const struct machine machines[] = {
    {
        .number = EM_X86_64,
        .landing = "f30f1efa",
        .init = "4883ec08488b05........4885c07402ffd04883c408c3",
        .fini = "4883ec084883c408c3",
        .clones = "488d3d........488d35........4829fe4889f048c1ee3f",
        .finalise = "803d........0075..5548833d........004889e574..488b3d",
        .jump = "e9........",
        .calls = {{"488d3d........e9........", ""},
                  {"4883ec08488d3d........e8........", "4883c408c3"},
                  {"554889e5488d05........4889c7e8........", "905dc3"}},
        .branch_target = x86_relative,
        .plt_slot = x86_plt_slot,
    },
    {
        .number = EM_AARCH64,
        .landing = "5f2403d5",
        .init = "1f2003d5fd7bbfa9fd030091......9.fd7bc1a8c0035fd6",
        .fini = "1f2003d5fd7bbfa9fd030091fd7bc1a8c0035fd6",
        .clones = ".0.....0......91.1.....0......91210000cb22fc7fd3",
        .finalise = "fd7bbea9fd030091f30b00f9.3.....0......39......3..0.....0......f9......b4",
        .jump = "......1.",
        .calls = {{".0.....0......91......1.", ""},
                  {"fd7bbfa9fd030091.0.....0......91......9.", "fd7bc1a8c0035fd6"},
                  {"fd7bbfa9fd030091.0.....0......91......9.", "1f2003d5fd7bc1a8c0035fd6"}},
        .branch_target = arm_branch_target,
        .plt_slot = arm_plt_slot,
    },
};

struct file {
    const struct dso *dso;
    const struct symbols *symbols;
    const struct machine *machine;
};

/* The relocation at an address; zeroed if there is none. */
static struct relocation relocation_at(const struct dso *dso, GElf_Addr address, bool in_plt)
{
    struct relocations cursor;
    struct error ignored;
    if (relocations_begin(&cursor, dso, &ignored)) {
        if (in_plt)
            cursor.table = COUNT_OF(cursor.tables) - 1;
        for (struct relocation relocation; relocations_next(&cursor, &relocation);)
            if (relocation.address == address)
                return relocation;
    }
    return (struct relocation){0};
}

static bool is_registration(const struct file *file, GElf_Addr at)
{
    const struct machine *machine = file->machine;
    GElf_Addr entry = 0;
    for (size_t i = 0; !entry && i < COUNT_OF(machine->calls); i++) {
        GElf_Addr end = match(file->dso, at, machine->calls[i].to_branch);
        if (match(file->dso, end, machine->calls[i].rest))
            entry = machine->branch_target(file->dso, end);
    }
    GElf_Addr slot =
        entry ? machine->plt_slot(file->dso, skip(file->dso, entry, machine->landing)) : 0;
    if (!slot)
        return false;
    const char *name = symbols_at(file->symbols, relocation_at(file->dso, slot, true).symbol).name;
    return text_equal(name, "registerForeignExports") || text_equal(name, "registerInfoProvList");
}

enum origin {
    FROM_ELSEWHERE,
    FROM_CRTI,
    FROM_CRTBEGIN_INIT,
    FROM_CRTBEGIN_FINI
};

static enum origin origin_of(const struct file *file, GElf_Addr at)
{
    const struct machine *machine = file->machine;
    const struct dso *dso = file->dso;
    at = skip(dso, at, machine->landing);
    if (match(dso, at, machine->init) || match(dso, at, machine->fini))
        return FROM_CRTI;
    if (match(dso, machine->branch_target(dso, match(dso, at, machine->jump)), machine->clones))
        return FROM_CRTBEGIN_INIT;
    return match(dso, at, machine->finalise) ? FROM_CRTBEGIN_FINI : FROM_ELSEWHERE;
}

static bool function_is_inert(const struct file *file, GElf_Addr at)
{
    return origin_of(file, at) != FROM_ELSEWHERE ||
           is_registration(file, skip(file->dso, at, file->machine->landing));
}

static bool array_is_inert(const struct file *file, GElf_Sxword tag, GElf_Sxword size_tag)
{
    GElf_Addr start = dso_tag(file->dso, tag);
    for (GElf_Xword i = 0; i < dso_tag(file->dso, size_tag); i += sizeof(Elf64_Addr)) {
        GElf_Addr function = number_at(file->dso, start + i, sizeof(Elf64_Addr));
        /* Some linkers leave the address to the relocation alone. */
        if (!function) {
            struct relocation relocation = relocation_at(file->dso, start + i, false);
            function = relocation.symbol ? 0 : (GElf_Addr)relocation.addend;
        }
        if (!function_is_inert(file, function))
            return false;
    }
    return true;
}

static struct file file_of(const struct dso *dso, const struct symbols *symbols)
{
    struct file file = {dso, symbols, NULL};
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (machines[i].number == dso->header.e_machine &&
            dso->header.e_ident[EI_CLASS] == ELFCLASS64 &&
            dso->header.e_ident[EI_DATA] == ELFDATA2LSB)
            file.machine = &machines[i];
    return file;
}

bool constructors_matter(const struct dso *dso, const struct symbols *symbols)
{
    GElf_Addr init = dso_tag(dso, DT_INIT), fini = dso_tag(dso, DT_FINI);
    struct file file = file_of(dso, symbols);
    if (!file.machine)
        return init || fini || dso_tag(dso, DT_INIT_ARRAYSZ) || dso_tag(dso, DT_FINI_ARRAYSZ);
    return (init && !function_is_inert(&file, init)) || (fini && !function_is_inert(&file, fini)) ||
           !array_is_inert(&file, DT_INIT_ARRAY, DT_INIT_ARRAYSZ) ||
           !array_is_inert(&file, DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
}

/* crtbegin.o's functions register and deregister this table, for transactional memory. */
static bool may_have_clones(const struct dso *dso)
{
    size_t names;
    if (elf_getshdrstrndx(dso->elf, &names) != 0 || !names)
        return true;
    GElf_Shdr section;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(dso->elf, at)) && gelf_getshdr(at, &section);)
        if (section.sh_size &&
            text_equal(elf_strptr(dso->elf, names, section.sh_name), ".tm_clone_table"))
            return true;
    return false;
}

/* crtbegin.o's destructor also runs or cancels what the file registered with these. */
static bool registers_handlers(const struct symbols *symbols)
{
    for (size_t i = 1; i < symbols->count; i++) {
        struct symbol symbol = symbols_at(symbols, i);
        if (!symbol.defined &&
            (text_after(symbol.name, "__cxa_at") || text_equal(symbol.name, "__register_atfork")))
            return true;
    }
    return false;
}

bool constructor_is_idle(const struct dso *dso, const struct symbols *symbols, GElf_Addr address)
{
    struct file file = file_of(dso, symbols);
    enum origin origin = file.machine ? origin_of(&file, address) : FROM_ELSEWHERE;
    return origin == FROM_CRTI || (origin != FROM_ELSEWHERE && !may_have_clones(dso) &&
                                   (origin == FROM_CRTBEGIN_INIT || !registers_handlers(symbols)));
}
