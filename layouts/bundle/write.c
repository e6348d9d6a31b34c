/* The copies, with search paths that start from $ORIGIN, and the layout around the flavours. */
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "elf/edit.h"
#include "flavours/manifest.h"
#include "layouts/bundle/plan.h"

static char *member_runpath(const struct bundle *bundle, const struct member *member)
{
    if (member->role == ROLE_RUNTIME)
        return xstrdup(member->flavour == family_default(bundle->family) ? "$ORIGIN:$ORIGIN/.."
                                                                         : "$ORIGIN:$ORIGIN/../..");
    const char *lib = member->role == ROLE_PROGRAM ? "$ORIGIN/../lib" : "$ORIGIN";
    if (member->flavour) {
        AUTO_FREE char *layout = path_join(lib, BUNDLE_LAYOUT);
        struct family relative = *bundle->family;
        relative.directory = layout;
        AUTO_FREE char *flavour = family_flavour_directory(&relative, member->flavour);
        return concat(flavour, ":", lib, NULL);
    }
    /* A root may dlopen another by name, and an entry costs only a library that searches. */
    const struct dso *dso = member->source;
    bool searches = member->role != ROLE_LIBRARY || dso->filters.count || dso->auxiliaries.count;
    for (size_t i = 0; !searches && i < member->needed.count; i++)
        searches = members_find(bundle, member->needed.items[i]) ||
                   text_equal(member->needed.items[i], bundle->result->fused.name);
    return xstrdup(searches ? lib : "");
}

bool write_member(const struct bundle *bundle, const struct member *member, struct error *error)
{
    AUTO_FREE char *path = member_path(bundle, member);
    AUTO_FREE char *directory = path_parent(path);
    AUTO_FREE char *runpath = member_runpath(bundle, member);
    const char *soname = member->source->soname;
    struct edit edit = {.soname = soname && strchr(soname, '/') ? member->name : NULL,
                        .needed = &member->needed,
                        .renamed = &member->renamed,
                        .runpath = runpath};
    return file_make_directory(directory, error) && file_remove_tree(path, error) &&
           edit_copy(member->source->path, path, &edit, error);
}

/* The helpers and the stubs under stock names need nothing from outside their own directory. */
static bool copy_helpers(const struct bundle *bundle, const struct flavour *flavour,
                         struct error *error)
{
    const struct flavour *original = family_find(bundle->family, flavour->name, error);
    AUTO_FREE char *from = family_flavour_directory(bundle->family, original);
    AUTO_FREE char *to = family_flavour_directory(&bundle->layout, flavour);
    AUTO_STRLIST struct strlist names = {0};
    bool copied = file_make_directory(to, error) && file_list_directory(from, &names, error);
    for (size_t i = 0; copied && i < names.count; i++) {
        const char *name = names.items[i];
        AUTO_FREE char *source = path_join(from, name);
        AUTO_FREE char *target = path_join(to, name);
        if (text_after(name, HELPER_PREFIX) || family_find_stock(&bundle->layout, name))
            copied = file_copy(source, target, error);
    }
    return copied;
}

bool write_layout(const struct bundle *bundle, struct error *error)
{
    const struct family *layout = &bundle->layout;
    if (!bundle->family)
        return true;
    for (size_t i = 0; i < layout->flavour_count; i++)
        if (!copy_helpers(bundle, &layout->flavours[i], error))
            return false;
    AUTO_FREE char *text = manifest_text(layout, error);
    AUTO_FREE char *path = path_join(layout->directory, MANIFEST_NAME);
    return text && file_write_text(path, text, error);
}
