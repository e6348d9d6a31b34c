#include "flavours/abi_exports.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "elf/relocations.h"

static bool build_open(struct abi_build *build, const char *file, const struct abi_build *first,
                       struct error *error)
{
    const struct dso *dso = &build->dso;
    if (!dso_open(&build->dso, file, DSO_MAPPED, error))
        return false;
    if (dso->header.e_type != ET_DYN || !dso->dynamic_count || dso_is_program(dso))
        return fail(error, "%s is not a shared library, so it cannot be a flavour", file);
    if (!dso_same_machine(dso, &first->dso))
        return fail(error, "%s and %s are for different machines, so not flavours of one library",
                    first->dso.path, file);
    return symbols_read(&build->symbols, dso, error);
}

/* Some linkers export their own marks, and a symbol for each version node. */
static bool is_linker_made(const struct symbol *symbol)
{
    static const char *const marks[] = {"_init", "_fini", "_etext", "__etext"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (text_equal(symbol->name, marks[i]))
            return true;
    return symbol_name_is_mark(symbol->name) ||
           (symbol->section == SHN_ABS && text_equal(symbol->name, symbol->version));
}

static int compare_exports(const void *left, const void *right)
{
    const struct abi_export *a = left, *b = right;
    int order = strcmp(a->symbol.name, b->symbol.name);
    return order ? order : (a->flavour > b->flavour) - (a->flavour < b->flavour);
}

static void index_exports(struct abi *abi)
{
    size_t count = 0;
    for (size_t flavour = 0; flavour < abi->family->flavour_count; flavour++) {
        const struct symbols *symbols = &abi->builds[flavour].symbols;
        for (size_t i = 1; i < symbols->count; i++) {
            struct symbol symbol = symbols_at(symbols, i);
            if (!symbol_is_export(&symbol) || is_linker_made(&symbol))
                continue;
            abi->exports = array_grow(abi->exports, count, sizeof *abi->exports);
            abi->exports[count++] = (struct abi_export){symbol, flavour};
        }
    }
    if (count)
        qsort(abi->exports, count, sizeof *abi->exports, compare_exports);
    abi->names = XNEWVEC(struct abi_name, count);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || !text_equal(abi->exports[i].symbol.name, abi->exports[i - 1].symbol.name))
            abi->names[abi->name_count++] = (struct abi_name){&abi->exports[i], 0};
        abi->names[abi->name_count - 1].count++;
    }
}

/* mold signs .comment, which is not loaded. */
static bool is_linked_by_mold(const struct dso *dso)
{
    size_t names;
    if (elf_getshdrstrndx(dso->elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(dso->elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            text_equal(elf_strptr(dso->elf, names, header.sh_name), ".comment")) {
            const Elf_Data *data = elf_rawdata(section, NULL);
            return data && data->d_buf && memmem(data->d_buf, data->d_size, "mold ", 5);
        }
    }
    return false;
}

static bool looks_up_own(const struct abi_build *build, unsigned type)
{
    struct relocations cursor;
    struct error ignored;
    if (!relocations_begin(&cursor, &build->dso, &ignored))
        return false;
    for (struct relocation relocation; relocations_next(&cursor, &relocation);) {
        struct symbol symbol = symbols_at(&build->symbols, relocation.symbol);
        if (symbol.defined && symbol.type == type)
            return true;
    }
    return false;
}

/* mold leaves no mark of -Bsymbolic. It shows in a build that asks the loader for none of its own
 * variables or functions, unless the other builds prove that it has no use for the variables. */
static void find_symbolic(struct abi *abi)
{
    bool any_looks_up = false, all_may_be = true;
    for (size_t i = 0; i < abi->family->flavour_count; i++) {
        struct abi_build *build = &abi->builds[i];
        build->symbolic = dso_has_flag(&build->dso, DF_SYMBOLIC, DT_SYMBOLIC);
        any_looks_up = any_looks_up || looks_up_own(build, STT_OBJECT);
        all_may_be &= build->symbolic || is_linked_by_mold(&build->dso);
    }
    for (size_t i = 0; (any_looks_up || all_may_be) && i < abi->family->flavour_count; i++) {
        struct abi_build *build = &abi->builds[i];
        build->symbolic |= is_linked_by_mold(&build->dso) && !looks_up_own(build, STT_OBJECT) &&
                           !looks_up_own(build, STT_FUNC);
    }
}

bool abi_open(struct abi *abi, const struct family *family, char *const *files, struct error *error)
{
    *abi =
        (struct abi){.family = family, .builds = XCNEWVEC(struct abi_build, family->flavour_count)};
    for (size_t i = 0; i < family->flavour_count; i++) {
        AUTO_FREE char *file =
            files ? xstrdup(files[i]) : family_flavour_file(family, &family->flavours[i]);
        if (!build_open(&abi->builds[i], file, abi->builds, error))
            return false;
    }
    index_exports(abi);
    find_symbolic(abi);
    return true;
}

void abi_close(struct abi *abi)
{
    for (size_t i = 0; abi->builds && i < abi->family->flavour_count; i++) {
        symbols_free(&abi->builds[i].symbols);
        dso_close(&abi->builds[i].dso);
    }
    free(abi->builds);
    free(abi->exports);
    free(abi->names);
    *abi = (struct abi){0};
}

static int compare_name(const void *key, const void *item)
{
    return strcmp(key, ((const struct abi_name *)item)->exports->symbol.name);
}

const struct abi_name *abi_find(const struct abi *abi, const char *name)
{
    return bsearch(name, abi->names, abi->name_count, sizeof *abi->names, compare_name);
}

const struct symbol *abi_definition(const struct abi_name *name, size_t flavour,
                                    const char *version)
{
    for (size_t i = 0; i < name->count; i++) {
        const struct symbol *symbol = &name->exports[i].symbol;
        if (name->exports[i].flavour == flavour &&
            (version ? text_equal(symbol->version, version) : !symbol->hidden_version))
            return symbol;
    }
    return NULL;
}

void abi_holders(const struct abi *abi, const struct abi_name *name, struct strlist *flavours)
{
    for (size_t i = 0; i < abi->family->flavour_count; i++)
        if (abi_definition(name, i, NULL))
            strlist_add(flavours, abi->family->flavours[i].name);
}

bool abi_may_supply(const struct family *family, const struct symbol *import)
{
    return !import->version_file || family_has_name(family, import->version_file);
}
