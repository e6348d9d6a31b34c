#include "elf/edit/verify.h"

#include <string.h>

#include "base/text.h"
#include "elf/relocations.h"
#include "elf/symbols.h"

static bool records_goal(const struct dso *dso, const struct goal *goal)
{
    if (dso->needed.count != goal->needed.count)
        return false;
    for (size_t i = 0; i < dso->needed.count; i++)
        if (!text_equal(dso->needed.items[i], goal->needed.items[i]))
            return false;
    const GElf_Phdr *stack = dso_segment(dso, PT_GNU_STACK);
    if (goal->edit->no_executable_stack && (!stack || (stack->p_flags & PF_X)))
        return false;
    return text_equal(dso->soname, goal->soname) && text_equal(dso->rpath, goal->rpath) &&
           text_equal(dso->runpath, goal->runpath) && dso_tag(dso, DT_FLAGS_1) == goal->flags;
}

/* Making room moves these tables, so their contents are compared and not their addresses. */
static bool tag_may_change(GElf_Sxword tag)
{
    return tag == DT_STRTAB || tag == DT_STRSZ || tag == DT_SYMTAB || tag == DT_HASH ||
           tag == DT_GNU_HASH || tag == DT_VERSYM || tag == DT_VERDEF || tag == DT_VERNEED ||
           tag == DT_RELA || tag == DT_REL || tag == DT_JMPREL;
}

static const GElf_Dyn *next_carried_entry(const struct dso *dso, size_t *index)
{
    while (*index < dso->dynamic_count)
        if (!goal_states_tag(dso->dynamic[(*index)++].d_tag))
            return &dso->dynamic[*index - 1];
    return NULL;
}

static bool same_entries(const struct dso *old, const struct dso *new)
{
    for (size_t i = 0, j = 0;;) {
        const GElf_Dyn *a = next_carried_entry(old, &i), *b = next_carried_entry(new, &j);
        if (!a || !b)
            return a == b;
        if (a->d_tag != b->d_tag || (a->d_un.d_val != b->d_un.d_val && !tag_may_change(a->d_tag)))
            return false;
    }
}

static bool same_versions(const struct versions *old, const struct versions *new,
                          const struct goal *goal)
{
    if (old->count != new->count)
        return false;
    for (size_t i = 0; i < old->count; i++) {
        const struct version_node *a = &old->nodes[i], *b = &new->nodes[i];
        if (!text_equal(a->name, b->name) || !text_equal(goal_rename(goal, a->file), b->file) ||
            a->weak != b->weak)
            return false;
    }
    return true;
}

static bool same_symbol(const struct symbol *a, const struct symbol *b)
{
    /* Sections may be renumbered, and a section's own symbol moves with it. */
    return text_equal(a->name, b->name) && text_equal(a->version, b->version) &&
           a->hidden_version == b->hidden_version && a->defined == b->defined &&
           a->type == b->type && a->binding == b->binding && a->visibility == b->visibility &&
           a->size == b->size && (a->value == b->value || a->type == STT_SECTION);
}

static bool same_symbols(const struct symbols *old, const struct symbols *new,
                         const struct goal *goal)
{
    if (old->count != new->count || old->bucket_count != new->bucket_count ||
        old->first_hashed != new->first_hashed)
        return false;
    for (size_t i = 0; i < old->count; i++) {
        struct symbol a = symbols_at(old, i), b = symbols_at(new, i);
        if (goal_weakens(goal, &a))
            a.binding = STB_WEAK;
        if (!same_symbol(&a, &b))
            return false;
    }
    return !old->chain ||
           (memcmp(old->buckets, new->buckets, old->bucket_count * sizeof(GElf_Word)) == 0 &&
            memcmp(old->chain, new->chain, (old->count - old->first_hashed) * sizeof(GElf_Word)) ==
                0);
}

static bool same_relocations(const struct relocations *old, const struct relocations *new)
{
    for (size_t i = 0; i < sizeof old->tables / sizeof(Elf_Data *); i++) {
        const Elf_Data *a = old->tables[i], *b = new->tables[i];
        if (a && b ? a->d_size != b->d_size || memcmp(a->d_buf, b->d_buf, a->d_size) != 0 : a != b)
            return false;
    }
    return true;
}

/* Loadable segments ascend without overlap, and offsets agree with addresses. */
static bool segments_load(const struct dso *dso)
{
    GElf_Addr end = 0;
    for (size_t i = 0; i < dso->segment_count; i++) {
        const GElf_Phdr *segment = &dso->segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_vaddr < end ||
            (segment->p_align && (segment->p_vaddr - segment->p_offset) % segment->p_align))
            return false;
        end = segment->p_vaddr + segment->p_memsz;
    }
    return true;
}

bool verify_edit(const struct dso *source, const char *target, const struct goal *goal,
                 struct error *error)
{
    AUTO_DSO struct dso result = {0};
    AUTO_SYMBOLS struct symbols old = {0}, new = {0};
    struct relocations old_relocations, new_relocations;
    if (!dso_open(&result, target, DSO_MAPPED, error) || !symbols_read(&old, source, error) ||
        !symbols_read(&new, &result, error) ||
        !relocations_begin(&old_relocations, source, error) ||
        !relocations_begin(&new_relocations, &result, error))
        return false;
    const char *wrong = NULL;
    if (!records_goal(&result, goal))
        wrong = "names or flags";
    else if (!same_entries(source, &result))
        wrong = "dynamic entries";
    else if (!same_versions(&old.versions, &new.versions, goal))
        wrong = "symbol versions";
    else if (!same_symbols(&old, &new, goal))
        wrong = "symbols";
    else if (!same_relocations(&old_relocations, &new_relocations))
        wrong = "relocations";
    else if (!segments_load(&result) || !text_equal(source->interpreter, result.interpreter) ||
             source->header.e_entry != result.header.e_entry)
        wrong = "segments";
    return !wrong || fail(error, "the edited copy has the wrong %s, and was discarded", wrong);
}
