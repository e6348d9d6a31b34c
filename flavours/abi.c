#include "flavours/abi.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "elf/bindings.h"
#include "flavours/embedded.h"

/* What dlopen can count on finding of glibc's spare static TLS. musl has none. */
enum {
    STATIC_TLS_LIMIT = 1024
};

/* One name under comparison. `version` is the one a user asks for, or NULL. */
struct subject {
    const struct abi *abi;
    const struct abi_name *name;
    const char *version;
    struct abi_report *report;
};

static void add(struct abi_report *report, enum abi_kind kind, enum abi_severity severity,
                const char *subject, char *detail)
{
    report->items = array_grow(report->items, report->count, sizeof *report->items);
    report->items[report->count++] =
        (struct abi_difference){kind, severity, xstrdup(subject), detail};
}

/* NULL for a symbol with no type, which assembly code leaves and which suits any user. */
static const char *type_name(const struct symbol *symbol)
{
    if (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC)
        return "a function";
    if (symbol->type == STT_TLS)
        return "thread-local";
    return symbol->type == STT_NOTYPE ? NULL : "a variable";
}

/* GHC types its code as objects, so the segment tells more than the type. */
static bool is_data(const struct dso *dso, const struct symbol *symbol)
{
    const GElf_Phdr *segment = dso_segment_at(dso, symbol->value);
    return symbol->type == STT_OBJECT && !(segment && segment->p_flags & PF_X);
}

/* Such a build goes on using its own variable after a program has taken a copy. */
static bool ignores_copies(const struct abi_build *build, const struct symbol *symbol)
{
    const GElf_Phdr *segment = dso_segment_at(&build->dso, symbol->value);
    return symbol->type == STT_OBJECT && (!segment || segment->p_flags & PF_W) &&
           (build->symbolic || symbol->visibility == STV_PROTECTED);
}

static char *describe_definition(enum abi_kind kind, const struct abi_build *build,
                                 const struct symbol *symbol)
{
    if (kind == ABI_MISSING)
        return xstrdup(symbol ? "exported" : "missing");
    if (!symbol)
        return NULL;
    if (kind == ABI_TYPE)
        return text_copy(type_name(symbol));
    if (kind == ABI_VERSION)
        return xstrdup(symbol->version ? symbol->version : "unversioned");
    if (kind == ABI_SIZE)
        return xasprintf("%ju bytes", (uintmax_t)symbol->size);
    return xstrdup(ignores_copies(build, symbol) ? "bound to the library's own copy" : "shared");
}

/* Reports what each flavour has, as in "16 bytes in vanilla, thr; 128 bytes in debug". */
static void report_name(const struct subject *subject, enum abi_kind kind,
                        enum abi_severity severity)
{
    const struct family *family = subject->abi->family;
    AUTO_STRLIST struct strlist values = {0}, parts = {0};
    for (size_t i = 0; i < family->flavour_count; i++) {
        const struct symbol *symbol = abi_definition(subject->name, i, subject->version);
        AUTO_FREE char *value =
            describe_definition(kind, &subject->abi->builds[i],
                                symbol ? symbol : abi_definition(subject->name, i, NULL));
        if (!value)
            continue;
        size_t at = 0;
        while (at < values.count && !text_equal(values.items[at], value))
            at++;
        const char *flavour = family->flavours[i].name;
        if (at < parts.count) {
            parts.items[at] = reconcat(parts.items[at], parts.items[at], ", ", flavour, NULL);
        } else {
            strlist_add(&values, value);
            strlist_take(&parts, concat(value, " in ", flavour, NULL));
        }
    }
    add(subject->report, kind, severity, subject->name->exports->symbol.name,
        strlist_join(&parts, "; "));
}

static bool types_differ(const struct symbol *a, const struct symbol *b)
{
    return type_name(a) && type_name(b) && !text_equal(type_name(a), type_name(b));
}

/* Whether a flavour has the name, but not at this version. */
static bool lacks_version(const struct subject *subject, const char *version)
{
    for (size_t i = 0; version && i < subject->abi->family->flavour_count; i++)
        if (abi_definition(subject->name, i, NULL) && !abi_definition(subject->name, i, version))
            return true;
    return false;
}

/* How a name's definitions stand to one use of it. */
struct tally {
    bool missing, type, version, size, data, symbolic, interposable;
};

static struct tally tally_against(const struct subject *subject, const struct symbol *use)
{
    struct tally tally = {.version = lacks_version(subject, subject->version)};
    for (size_t i = 0; i < subject->abi->family->flavour_count; i++) {
        const struct abi_build *build = &subject->abi->builds[i];
        const struct symbol *symbol = abi_definition(subject->name, i, subject->version);
        if (!symbol) {
            tally.missing |= !abi_definition(subject->name, i, NULL);
            continue;
        }
        tally.type |= types_differ(symbol, use);
        tally.size |= symbol->size != use->size;
        tally.data |= is_data(&build->dso, symbol);
        *(ignores_copies(build, symbol) ? &tally.symbolic : &tally.interposable) = true;
    }
    return tally;
}

static void compare_name(const struct subject *subject)
{
    const struct family *family = subject->abi->family;
    const struct symbol *sample = NULL;
    bool versions_differ = false;
    for (size_t i = 0; i < family->flavour_count; i++) {
        const struct symbol *symbol = abi_definition(subject->name, i, NULL);
        if (symbol && (!sample || !type_name(sample)))
            sample = symbol;
        versions_differ |= symbol && lacks_version(subject, symbol->version);
    }
    if (!sample)
        return;
    struct tally tally = tally_against(subject, sample);
    /* A runtime whose clients a compiler writes exports its internals too. Only what somebody
     * imports tells them from its interface. */
    enum abi_severity severity = family->clients ? ABI_NOTE : ABI_PROBLEM;
    /* What the default lacks, no link finds without choosing. Weak symbols are inline functions
     * and templates, of which users carry their own. */
    const struct symbol *in_default =
        abi_definition(subject->name, (size_t)(family_default(family) - family->flavours), NULL);
    if (tally.missing)
        report_name(subject, ABI_MISSING,
                    in_default && in_default->binding == STB_GLOBAL ? severity : ABI_NOTE);
    if (versions_differ)
        report_name(subject, ABI_VERSION, ABI_CONFLICT);
    if (tally.type)
        report_name(subject, ABI_TYPE, ABI_CONFLICT);
    if (!tally.type && tally.data && tally.size)
        report_name(subject, ABI_SIZE, severity);
    if (!tally.type && tally.data && tally.symbolic && tally.interposable)
        report_name(subject, ABI_SYMBOLIC, severity);
}

static void compare_static_tls(const struct abi *abi, struct abi_report *report)
{
    for (size_t i = 0; i < abi->family->flavour_count; i++) {
        const struct dso *dso = &abi->builds[i].dso;
        const GElf_Phdr *tls = dso_segment(dso, PT_TLS);
        unsigned limit = dso_needs_musl(dso) ? 0 : STATIC_TLS_LIMIT;
        if (tls && dso_tag(dso, DT_FLAGS) & DF_STATIC_TLS && tls->p_memsz > limit)
            add(report, ABI_STATIC_TLS, ABI_PROBLEM, abi->family->flavours[i].name,
                xasprintf("%ju bytes of initial-exec TLS, and dlopen may have room for only %u",
                          (uintmax_t)tls->p_memsz, limit));
    }
}

void abi_compare(const struct abi *abi, struct abi_report *report)
{
    for (size_t i = 0; i < abi->name_count; i++)
        compare_name(&(struct subject){abi, &abi->names[i], NULL, report});
    compare_static_tls(abi, report);
}

static void compare_use(const struct subject *subject, const struct symbol *use, bool copied)
{
    struct tally tally = tally_against(subject, use);
    if (tally.missing && (copied || use->binding != STB_WEAK))
        report_name(subject, ABI_MISSING, ABI_PROBLEM);
    if (tally.version)
        report_name(subject, ABI_VERSION, ABI_PROBLEM);
    if (tally.type)
        report_name(subject, ABI_TYPE, ABI_PROBLEM);
    if (!tally.type && copied && tally.size)
        report_name(subject, ABI_SIZE, ABI_PROBLEM);
    if (copied && tally.symbolic)
        report_name(subject, ABI_SYMBOLIC, ABI_PROBLEM);
}

/* Gives the number of the family's symbols that the file uses. */
static size_t compare_uses(const struct abi *abi, const struct mapped *file,
                           struct abi_report *report)
{
    AUTO_FREE bool *copied = XCNEWVEC(bool, file->symbols.count);
    struct imports imports = bindings_imports(file);
    for (size_t i = 0; i < imports.count; i++)
        copied[imports.items[i].index] = imports.items[i].is_copy;
    free(imports.items);
    size_t count = 0;
    for (size_t i = 1; i < file->symbols.count; i++) {
        struct symbol use = symbols_at(&file->symbols, i);
        const struct abi_name *name = use.defined && !copied[i] ? NULL : abi_find(abi, use.name);
        if (!name || !abi_may_supply(abi->family, &use))
            continue;
        count++;
        compare_use(&(struct subject){abi, name, use.version, report}, &use, copied[i]);
    }
    return count;
}

bool abi_compare_for(const struct abi *abi, const char *path, struct abi_report *report,
                     size_t *imports, struct error *error)
{
    AUTO_DSO struct dso dso = {0};
    if (!dso_open(&dso, path, DSO_MAPPED, error))
        return false;
    if (dso.header.e_type != ET_DYN && dso.header.e_type != ET_EXEC)
        return fail(error, "%s is not a program or a shared library; link it first", path);
    if (!dso_same_machine(&dso, &abi->builds->dso))
        return fail(error, "%s is for another machine than %s", path, abi->family->soname);
    if (dso_is_program(&dso) && embedded_runtime(abi->family, &dso))
        return fail(error,
                    "%s has the runtime linked statically, so no flavour can stand in; link it "
                    "with the shared %s",
                    path, abi->family->soname);
    AUTO_BINDINGS struct bindings bindings = {0};
    const struct mapped *file = bindings_file(&bindings, &dso);
    if (file->problem)
        return fail(error, "%s", file->problem);
    *imports = compare_uses(abi, file, report);
    /* A program loads the runtime at start-up, when there is room for any amount. */
    if (!dso_is_program(&dso) && (*imports || strlist_contains(&dso.needed, abi->family->soname)))
        compare_static_tls(abi, report);
    return true;
}
