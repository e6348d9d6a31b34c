#include "layouts/fuse/plan.h"

#include "base/alloc.h"
#include "base/text.h"
#include "elf/constructors.h"
#include "elf/relocations.h"
#include "layouts/fuse/machine.h"
#include "layouts/fuse/place.h"
#include "layouts/fuse/relr.h"
#include "layouts/fuse/unwind.h"

struct planner {
    struct parts *parts;
    bool *reaches; /* [a * count + b]: a needs b, directly or not, other than through the runtime */
    bool is_complete; /* every library was found; a foreign machine's C library may not be */
};

static const char *name_of(const struct part *part)
{
    return lbasename(part->file->dso.path);
}

static bool reaches(const struct planner *planner, const struct part *from, const struct part *to)
{
    return planner->reaches[from->number * planner->parts->count + to->number];
}

static void mark_reach(struct planner *planner, bool *row, const struct part *part)
{
    for (size_t i = 0; !part->is_runtime && i < part->file->dso.needed.count; i++) {
        const struct part *need = part->needs[i];
        planner->is_complete &= need != NULL;
        if (need && !row[need->number]) {
            row[need->number] = true;
            mark_reach(planner, row, need);
        }
    }
}

static void check_features(struct part *part)
{
    const struct dso *dso = &part->file->dso;
    const GElf_Phdr *stack = dso_segment(dso, PT_GNU_STACK);
    struct error error;
    if (!machine_of(dso))
        part_keep_out(part, "only x86-64 and AArch64 files can be fused");
    else if (!place_check(dso, &error) || !unwind_check(dso, &error))
        part_keep_out(part, "%s", error.text);
    if (!stack || (stack->p_flags & PF_X))
        part_keep_out(part, "it asks for an executable stack");
    if (dso->filters.count || dso->auxiliaries.count || dso_tag(dso, DT_AUDIT) ||
        dso_tag(dso, DT_DEPAUDIT) || dso_tag(dso, DT_REL) ||
        (dso_tag(dso, DT_FLAGS_1) & (DF_1_INTERPOSE | DF_1_INITFIRST)))
        part_keep_out(part, "it asks the loader for special treatment (a filter, an auditor, REL "
                            "entries, -z interpose or -z initfirst)");
    if (!part->is_everywhere && constructors_matter(dso, &part->file->symbols))
        part_keep_out(part, "its constructors would run in a program that does not use it");
}

/* Whether the word at `address` is one that moves to a joined table. */
static bool is_moved(const GElf_Addr ranges[3][2], GElf_Addr address)
{
    for (size_t i = 0; i < 3; i++)
        if (address - ranges[i][0] < ranges[i][1])
            return true;
    return false;
}

static void check_symbol(const struct planner *planner, struct part *part, size_t index)
{
    struct binding binding = parts_binding(planner->parts, part, index);
    struct symbol symbol = symbols_at(&part->file->symbols, index);
    struct part *provider = binding.provider;
    if (text_after(symbol.name, "dladdr"))
        part_keep_out(part, "it calls %s, so may look for files beside its own", symbol.name);
    if (provider && binding.is_interposed &&
        symbols_at(&provider->file->symbols, binding.index).type == STT_GNU_IFUNC)
        part_keep_out(provider, "a program replaces its indirect function %s", symbol.name);
    if (symbol.binding == STB_WEAK)
        return;
    /* A fused object binds everything at once, in every program. */
    if (binding.is_missing && (planner->is_complete || !symbol.version_file))
        part_keep_out(part, "nothing in the bundle defines %s, which it uses", symbol.name);
    bool always_there = provider ? provider == part || provider->is_runtime ||
                                       provider->is_everywhere || reaches(planner, part, provider)
                                 : !binding.is_interposed;
    if (!part->is_everywhere && !always_there)
        part_keep_out(part, "it takes %s from a file that only some programs load", symbol.name);
}

static bool is_own_address(struct parts *parts, struct part *part, struct relocation relocation,
                           enum relocation_kind kind)
{
    if (kind != KIND_ADDRESS || !relocation.symbol)
        return kind == KIND_RELATIVE;
    struct binding binding = parts_binding(parts, part, relocation.symbol);
    struct symbol symbol = symbols_at(&part->file->symbols, relocation.symbol);
    return binding.provider == part && !binding.is_interposed && symbol.type != STT_GNU_IFUNC &&
           symbol.binding != STB_GNU_UNIQUE;
}

static void check_relocations(const struct planner *planner, struct part *part,
                              struct relocations cursor)
{
    const struct dso *dso = &part->file->dso;
    const struct machine *machine = machine_of(dso);
    const GElf_Phdr *tls = dso_segment(dso, PT_TLS);
    const GElf_Addr moved[3][2] = {{dso_tag(dso, DT_INIT_ARRAY), dso_tag(dso, DT_INIT_ARRAYSZ)},
                                   {dso_tag(dso, DT_FINI_ARRAY), dso_tag(dso, DT_FINI_ARRAYSZ)},
                                   {tls ? tls->p_vaddr : 0, tls ? tls->p_filesz : 0}};
    AUTO_FREE bool *seen = XCNEWVEC(bool, part->file->symbols.count + 1);
    for (struct relocation entry; part->is_member && relocations_next(&cursor, &entry);) {
        enum relocation_kind kind = machine_kind(machine, entry.type);
        if (kind == KIND_NONE)
            continue;
        bool is_pair = kind == KIND_TLS_MODULE || kind == KIND_TLS_DESCRIPTOR;
        if (kind == KIND_UNKNOWN)
            part_keep_out(part, "it has a relocation of type %u", entry.type);
        if (!place_is_writable(dso, entry.address, sizeof(GElf_Addr) << is_pair))
            part_keep_out(part, "it has text relocations");
        if (kind == KIND_TLS_STATIC && tls && planner->parts->has_library_root)
            part_keep_out(
                part, "it has initial-exec thread-local data, for which dlopen has little room");
        if (is_moved(moved, entry.address) && (entry.address % sizeof(GElf_Addr) ||
                                               !is_own_address(planner->parts, part, entry, kind)))
            part_keep_out(part, "its constructor lists or thread-local data point outside it");
        if (entry.symbol && !seen[entry.symbol]) {
            seen[entry.symbol] = true;
            check_symbol(planner, part, entry.symbol);
        }
    }
}

static void check_packed_relocations(struct part *part)
{
    const struct dso *dso = &part->file->dso;
    struct relr cursor;
    if (!relr_begin(&cursor, dso))
        part_keep_out(part, "its packed relocations lie outside the file");
    for (GElf_Addr address; part->is_member && relr_next(&cursor, &address);)
        if (!place_is_writable(dso, address, sizeof address))
            part_keep_out(part, "it has text relocations");
}

/* An excluded file cannot be pointed at the fused object, so it would load a second copy. */
static void check_outsider(const struct parts *parts, const struct part *part)
{
    const struct dso *dso = &part->file->dso;
    if (dso_is_program(dso) || text_after(dso->path, parts->request->directory))
        return;
    for (size_t i = 0; i < dso->needed.count; i++)
        if (part->needs[i])
            part_keep_out(part->needs[i], "%s, which is not bundled, needs it", name_of(part));
}

/* A handle to one foreign library must not answer dlsym with another's definition. Names with an
 * underscore first are the toolchain's, and are in every file. */
static void check_exports(struct parts *parts, struct part *part)
{
    const struct symbols *symbols = &part->file->symbols;
    for (size_t i = 1; part->is_member && !part->is_everywhere && i < symbols->count; i++) {
        struct symbol symbol = symbols_at(symbols, i);
        if (symbol_is_export(&symbol) && *symbol.name != '_' && parts_is_rivalled(parts, part, i))
            part_keep_out(part, "another file defines %s too, and not all load this one",
                          symbol.name);
    }
}

static bool bind_and_check(const struct planner *planner, struct part *part, struct error *error)
{
    struct relocations start, cursor;
    if (!relocations_begin(&start, &part->file->dso, error))
        return false;
    cursor = start;
    for (struct relocation entry; relocations_next(&cursor, &entry);) {
        if (entry.symbol && entry.symbol >= part->file->symbols.count)
            return fail(error, "%s: damaged: a relocation names no symbol", part->file->dso.path);
        if (entry.symbol)
            parts_binding(planner->parts, part, entry.symbol);
    }
    if (part->is_member)
        check_features(part);
    if (part->is_member) {
        check_packed_relocations(part);
        check_relocations(planner, part, start);
    }
    check_exports(planner->parts, part);
    check_outsider(planner->parts, part);
    return true;
}

/* A separate file with members both above and below it could not be initialised between them. The
 * smaller side leaves. Returns whether any did. */
static bool part_sides(const struct planner *planner, const struct part *middle)
{
    const struct parts *parts = planner->parts;
    size_t above = 0, below = 0;
    for (size_t i = 0; i < parts->count; i++) {
        above += parts->items[i]->is_member && reaches(planner, parts->items[i], middle);
        below += parts->items[i]->is_member && reaches(planner, middle, parts->items[i]);
    }
    for (size_t i = 0; above && below && i < parts->count; i++) {
        struct part *part = parts->items[i];
        if (above <= below ? reaches(planner, part, middle) : reaches(planner, middle, part))
            part_keep_out(part, "it must be initialised %s %s, which stays separate",
                          above <= below ? "after" : "before", name_of(middle));
    }
    return above && below;
}

/* What members need moves up the search order, so a file that must stay ahead moves with it. */
static void pin_if_contested(const struct planner *planner, struct part *part)
{
    const struct parts *parts = planner->parts;
    part->is_pinned = part->is_contested && part->is_everywhere && !part->is_member;
    for (size_t i = 0; i < parts->count; i++)
        part->is_pinned &= !(parts->items[i]->is_member && reaches(planner, part, parts->items[i]));
}

bool plan_members(struct parts *parts, struct error *error)
{
    AUTO_FREE bool *matrix = XCNEWVEC(bool, parts->count * parts->count);
    struct planner planner = {parts, matrix, true};
    for (size_t i = 0; i < parts->count; i++)
        mark_reach(&planner, matrix + i * parts->count, parts->items[i]);
    for (size_t i = 0; i < parts->count; i++)
        if (!bind_and_check(&planner, parts->items[i], error))
            return false;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < parts->count; i++)
            changed |= !parts->items[i]->is_member && part_sides(&planner, parts->items[i]);
    }
    for (size_t i = 0; i < parts->count; i++)
        pin_if_contested(&planner, parts->items[i]);
    return true;
}
