#include "flavours/catalogue.h"

#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "elf/search_path.h"
#include "flavours/manifest.h"

/* What a directory is. */
struct place {
    const struct family *family; /* NULL if it is in no layout */
    const struct flavour *flavour;
};

const struct family *catalogue_take(struct catalogue *catalogue, struct family *family)
{
    struct family *kept = xmemdup(family, sizeof *family, sizeof *family);
    *family = (struct family){0};
    catalogue->families =
        array_grow(catalogue->families, catalogue->family_count, sizeof(struct family *));
    return catalogue->families[catalogue->family_count++] = kept;
}

const struct family *catalogue_add(struct catalogue *catalogue, const char *directory,
                                   struct error *error)
{
    for (size_t i = 0; i < catalogue->family_count; i++)
        if (path_same_file(catalogue->families[i]->directory, directory))
            return catalogue->families[i];
    struct family family = {0};
    return manifest_load(&family, directory, error) ? catalogue_take(catalogue, &family) : NULL;
}

/* Fills in `entry` if `layout`, which is `path` or its parent, has a flavour at `path`. */
static bool place_in_layout(struct catalogue *catalogue, struct place *entry, const char *path,
                            const char *layout)
{
    AUTO_FREE char *manifest = path_join(layout, MANIFEST_NAME);
    struct error ignored;
    const struct family *family =
        path_exists(manifest) ? catalogue_add(catalogue, layout, &ignored) : NULL;
    for (size_t i = 0; family && i < family->flavour_count; i++) {
        AUTO_FREE char *directory = family_flavour_directory(family, &family->flavours[i]);
        if (path_same_file(directory, path)) {
            entry->family = family;
            entry->flavour = &family->flavours[i];
            return true;
        }
    }
    return false;
}

const struct family *catalogue_directory(struct catalogue *catalogue, const char *directory,
                                         const struct flavour **flavour)
{
    const char *path = *directory ? directory : ".";
    void **slot = table_slot(&catalogue->directories, path);
    if (!*slot) {
        *slot = XCNEW(struct place);
        AUTO_FREE char *parent = path_join(path, "..");
        if (!place_in_layout(catalogue, *slot, path, path))
            place_in_layout(catalogue, *slot, path, parent);
    }
    const struct place *entry = *slot;
    if (flavour)
        *flavour = entry->flavour;
    return entry->family;
}

static const struct family *family_beside(struct catalogue *catalogue, const char *file,
                                          const struct flavour **flavour)
{
    AUTO_FREE char *directory = path_parent(file);
    return catalogue_directory(catalogue, directory, flavour);
}

/* The directories of a file's own search path, as they are opened from here. */
static void add_search_path(struct strlist *directories, const struct catalogue *catalogue,
                            const struct dso *dso)
{
    const char *text = dso_search_path(dso);
    if (!text)
        return;
    /* $ORIGIN follows a link to a program, though not one to a library. */
    bool follows = strchr(text, '$') && dso_is_program(dso);
    AUTO_FREE char *file = follows ? path_resolve(dso->path) : xstrdup(dso->path);
    AUTO_FREE char *origin = path_parent(file);
    AUTO_STRLIST struct strlist entries = {0};
    strlist_add_words(&entries, text, ":");
    for (size_t i = 0; i < entries.count; i++) {
        if (catalogue->root && entries.items[i][0] == '/')
            strlist_take(directories, concat(catalogue->root, entries.items[i], NULL));
        else
            search_path_expand(directories, entries.items[i], origin);
    }
}

static bool is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

static void learn_object(struct catalogue *catalogue, const struct loaded *object)
{
    const struct dso *dso = object->dso;
    /* A layout's files are never what the system's own directories hold. */
    bool may_be_build =
        dso->soname && object->found_by != FOUND_INTERPRETER && object->found_by != FOUND_SYSTEM;
    if (!may_be_build && !dso->runpath && !dso->rpath)
        return;
    void **seen = table_slot(&catalogue->files, dso->path);
    if (*seen)
        return;
    *seen = catalogue;
    if (may_be_build && !family_beside(catalogue, dso->path, NULL) &&
        object->found_by != FOUND_CACHE && is_link(dso->path)) {
        AUTO_FREE char *target = path_resolve(dso->path);
        family_beside(catalogue, target, NULL);
    }
    /* A dependency's $ORIGIN entries lead to its own dependencies, which are looked at in turn. */
    bool is_dependency = object->needed_by && object->needed_by->group == object->group;
    if (is_dependency && dso->runpath && dso->runpath[0] == '$' && !strstr(dso->runpath, ":/"))
        return;
    AUTO_STRLIST struct strlist directories = {0};
    add_search_path(&directories, catalogue, dso);
    for (size_t i = 0; i < directories.count; i++)
        catalogue_directory(catalogue, directories.items[i], NULL);
}

void catalogue_learn(struct catalogue *catalogue, const struct link_map *map)
{
    for (size_t i = 0; i < map->count; i++)
        if (map->objects[i]->dso)
            learn_object(catalogue, map->objects[i]);
}

/* Which build a file outside the layout is, if only one ever had its SONAME. A copy of a flavour
 * has the shared SONAME too, but is marked NODELETE. */
static const struct flavour *flavour_of_stock(const struct family *family, const struct dso *dso)
{
    if (text_equal(dso->soname, family->soname) && (dso_tag(dso, DT_FLAGS_1) & DF_1_NODELETE))
        return NULL;
    const struct flavour *found = NULL;
    for (size_t i = 0; i < family->flavour_count; i++) {
        if (!text_equal(family->flavours[i].stock_name, dso->soname))
            continue;
        if (found)
            return NULL;
        found = &family->flavours[i];
    }
    return found;
}

static struct build identify_in_layout(struct catalogue *catalogue, const char *file,
                                       const char *soname)
{
    const struct flavour *flavour;
    const struct family *family = family_beside(catalogue, file, &flavour);
    if (!family || !family_has_name(family, soname))
        return (struct build){0};
    if (!text_equal(soname, family->soname))
        return (struct build){BUILD_STUB, family, family_find_stock(family, soname)};
    flavour = family_find_file(family, file);
    return flavour ? (struct build){BUILD_FLAVOUR, family, flavour} : (struct build){0};
}

struct build catalogue_identify(struct catalogue *catalogue, const struct loaded *object)
{
    const struct dso *dso = object->dso;
    const struct family *named = NULL;
    for (size_t i = 0; dso && dso->soname && !named && i < catalogue->family_count; i++)
        if (family_has_name(catalogue->families[i], dso->soname))
            named = catalogue->families[i];
    if (!named)
        return (struct build){0};

    struct build build = identify_in_layout(catalogue, dso->path, dso->soname);
    if (build.kind == BUILD_NONE) {
        AUTO_FREE char *target = path_resolve(dso->path);
        build = identify_in_layout(catalogue, target, dso->soname);
    }
    if (build.kind != BUILD_NONE)
        return build;
    const struct flavour *linked = family_find_file(named, dso->path); /* a hard link */
    return linked ? (struct build){BUILD_FLAVOUR, named, linked}
                  : (struct build){BUILD_OUTSIDE, named, flavour_of_stock(named, dso)};
}

const struct flavour *catalogue_choice(struct catalogue *catalogue, const struct loaded *object,
                                       const struct family *family)
{
    AUTO_STRLIST struct strlist directories = {0};
    if (object->dso)
        add_search_path(&directories, catalogue, object->dso);
    for (size_t i = 0; i < directories.count; i++) {
        const struct flavour *flavour;
        const struct family *owner = catalogue_directory(catalogue, directories.items[i], &flavour);
        struct error ignored;
        if (owner == family)
            return flavour;
        /* Another layout of the same library, such as a bundle's. */
        if (owner && text_equal(owner->soname, family->soname))
            return family_find(family, flavour->name, &ignored);
    }
    return NULL;
}

void catalogue_free(struct catalogue *catalogue)
{
    for (size_t i = 0; i < catalogue->family_count; i++) {
        family_free(catalogue->families[i]);
        free(catalogue->families[i]);
    }
    free(catalogue->families);
    table_free(&catalogue->directories, free);
    table_free(&catalogue->files, NULL);
    *catalogue = (struct catalogue){0};
}
