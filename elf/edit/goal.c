#include "elf/edit/goal.h"

#include "base/text.h"

const char *goal_rename(const struct goal *goal, const char *name)
{
    const struct strlist *renamed = goal->edit->renamed;
    for (size_t i = 0; renamed && i + 1 < renamed->count; i += 2)
        if (text_equal(renamed->items[i], name))
            return renamed->items[i + 1];
    return name;
}

bool goal_weakens(const struct goal *goal, const struct symbol *symbol)
{
    return !symbol->defined && text_equal(symbol->name, goal->edit->weakened);
}

bool goal_states_tag(GElf_Sxword tag)
{
    return tag == DT_NEEDED || tag == DT_SONAME || tag == DT_RPATH || tag == DT_RUNPATH ||
           tag == DT_FLAGS_1;
}

static bool check_editable(const struct dso *source, const struct edit *edit, struct error *error)
{
    if (!source->dynamic_count || (dso_is_program(source) && !source->interpreter))
        return fail(error, "it is not dynamically linked");
    /* Its dynamic entries hold addresses relative to their own place. */
    if (source->header.e_machine == EM_MIPS)
        return fail(error, "MIPS files are not supported");
    if (edit->no_executable_stack && !dso_segment(source, PT_GNU_STACK))
        return fail(error, "it has no PT_GNU_STACK header; link it again with -z noexecstack");
    return true;
}

/* The loader aborts on a version that is needed from a library it has not loaded. */
static bool check_versions_kept(const struct goal *goal, const struct dso *source,
                                struct error *error)
{
    AUTO_SYMBOLS struct symbols symbols = {0};
    if (!symbols_read(&symbols, source, error))
        return false;
    for (size_t i = 0; i < symbols.versions.count; i++) {
        const struct version_node *node = &symbols.versions.nodes[i];
        if (node->file && strlist_contains(&source->needed, node->file) &&
            !strlist_contains(&goal->needed, goal_rename(goal, node->file)))
            return fail(error, "it needs version %s of %s, so that library cannot be dropped",
                        node->name, node->file);
    }
    return true;
}

bool goal_make(struct goal *goal, const struct dso *source, const struct edit *edit,
               struct error *error)
{
    *goal = (struct goal){
        .edit = edit,
        .soname = edit->soname ? edit->soname : source->soname,
        .rpath = source->rpath,
        .runpath = source->runpath,
        .flags = dso_tag(source, DT_FLAGS_1) | (edit->no_delete ? DF_1_NODELETE : 0),
    };
    if (edit->runpath) {
        goal->rpath = NULL;
        goal->runpath = *edit->runpath ? edit->runpath : NULL;
    }
    if (edit->needed)
        strlist_add_vector(&goal->needed, edit->needed->items);
    else
        for (size_t i = 0; i < source->needed.count; i++)
            strlist_add_unique(&goal->needed, goal_rename(goal, source->needed.items[i]));
    if (text_equal(edit->soname, "") || strlist_contains(&goal->needed, ""))
        return fail(error, "a library's name cannot be empty");
    return check_editable(source, edit, error) && check_versions_kept(goal, source, error);
}

void goal_free(struct goal *goal)
{
    strlist_free(&goal->needed);
}
