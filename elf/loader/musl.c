/* Where musl's loader looks for a name, and which files it accepts: ldso/dynlink.c there. */
#include <errno.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "elf/loader/rules.h"

void musl_read_library_path(struct link_state *state)
{
    strlist_add_words(&state->library_path, state->loader->library_path, ":\n");
}

bool musl_provides(const char *name)
{
    static const char *const own[] = {"libc.",  "libpthread.", "librt.",  "libm.",
                                      "libdl.", "libutil.",    "libxnet."};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (text_after(name, own[i]))
            return true;
    return false;
}

/* NULL where musl does not trust it. */
static const char *node_origin(struct link_state *state, struct node *node)
{
    bool is_program = node == state->given && state->is_program;
    const char *path = node->loaded.path, *slash = strrchr(path, '/');
    if (!node->origin)
        node->origin = is_program ? files_real_parent(&state->loader->files, path)
                       : slash    ? xstrndup(path, (size_t)(slash - path))
                                  : xstrdup(".");
    return state->is_secure && (is_program || *path != '/') ? NULL : node->origin;
}

/* Unlike glibc, musl reads $ORIGINAL as $ORIGIN and "AL", splits after it has replaced, and
 * discards the whole path if it holds any other dollar sign. */
static void read_directories(struct link_state *state, struct node *node)
{
    const struct dso *dso = node->loaded.dso;
    AUTO_STRLIST struct strlist pieces = {0}, expanded = {0};
    strlist_add_fields(&pieces, dso_search_path(dso), "$");
    for (size_t i = 0; i < pieces.count; i++) {
        const char *rest = i ? text_after(pieces.items[i], "ORIGIN") : pieces.items[i];
        rest = rest ? rest : text_after(pieces.items[i], "{ORIGIN}");
        const char *origin = i ? node_origin(state, node) : "";
        if (!rest || !origin)
            return;
        strlist_add_each(&expanded, origin, rest, NULL);
    }
    AUTO_FREE char *text = strlist_join(&expanded, "");
    strlist_add_words(&node->directories, text, ":\n");
}

/* Whether the search ends here: musl settles for the first file that opens. */
static bool try_file(struct search *search, const char *path)
{
    const struct file *file = files_open(&search->state->loader->files, path);
    int errnum = file->open_errno;
    search->failed_opens += errnum != 0;
    if (errnum == ENOENT || errnum == ENOTDIR || errnum == EACCES || errnum == ENAMETOOLONG)
        return false;
    const GElf_Ehdr *header = &file->dso.header, *kind = &search->state->interpreter->kind;
    if (file->damage) {
        search->problem = xstrdup(file->damage);
    } else if (header->e_ident[EI_CLASS] != kind->e_ident[EI_CLASS] ||
               header->e_machine != kind->e_machine) {
        search->problem = concat(path, ": built for another class or machine", NULL);
    } else if (!file->dso.dynamic) {
        search->problem = concat(path, ": is not a shared library", NULL);
    } else {
        search->file = file;
        search->path = xstrdup(path);
    }
    return true;
}

static bool try_list(struct search *search, const struct strlist *list, enum found_by rule)
{
    search->found_by = rule;
    for (size_t i = 0; i < list->count; i++) {
        if (search->searched)
            strlist_add(search->searched, list->items[i]);
        AUTO_FREE char *path = concat(list->items[i], "/", search->name, NULL);
        if (try_file(search, path))
            return true;
    }
    return false;
}

void musl_search(struct search *search)
{
    struct link_state *state = search->state;
    if (strchr(search->name, '/')) {
        search->found_by = FOUND_PATH;
        if (!try_file(search, search->name) && search->searched)
            strlist_add(search->searched, search->name);
        return;
    }
    if (try_list(search, &state->library_path, FOUND_LIBRARY_PATH))
        return;
    for (struct node *owner = search->asker; owner; owner = owner->ancestor) {
        if (!owner->has_directories)
            read_directories(state, owner);
        owner->has_directories = true;
        if (try_list(search, &owner->directories,
                     owner->loaded.dso->runpath ? FOUND_RUNPATH : FOUND_RPATH)) {
            search->path_owner = owner;
            return;
        }
    }
    try_list(search, &state->interpreter->system_directories, FOUND_SYSTEM);
}
