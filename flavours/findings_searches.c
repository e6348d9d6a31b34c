/* Findings about how libraries are looked for: not found, found by luck, bad search entries. */
#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "elf/search_path.h"
#include "flavours/findings_rules.h"

/* The part of a library's name that its other builds share: "libHSx-1.0-" of libHSx-1.0-AAA.so and
 * of libHSx-1.0-AAA-ghc9.0.2.so, "libz.so." of libz.so.1. It is 0 long if there is none. */
static size_t stem_length(const char *name)
{
    const char *version = strstr(name, ".so.");
    if (version)
        return (size_t)(version - name) + strlen(".so.");
    for (const char *dash = name; (dash = strchr(dash, '-')); dash++) {
        size_t digits = strspn(dash + 1, "0123456789.");
        if (digits && dash[1 + digits] == '-')
            return (size_t)(dash - name) + digits + 2;
    }
    const char *last = strrchr(name, '-');
    return last ? (size_t)(last - name) + 1 : 0;
}

/* Adds the paths of a directory's entries that start as `name` does, but are not it. */
static void add_alike(struct strlist *paths, const char *directory, const char *name)
{
    size_t stem = stem_length(name);
    AUTO_STRLIST struct strlist names = {0};
    struct error ignored;
    if (!stem || !file_list_directory(directory, &names, &ignored))
        return;
    for (size_t i = 0; i < names.count; i++)
        if (strncmp(names.items[i], name, stem) == 0 && !text_equal(names.items[i], name))
            strlist_take(paths, path_join(directory, names.items[i]));
}

/* A package store gives each build a directory, STORE/x-1.0-AAA/lib, so look in its siblings. */
static void add_store_builds(struct strlist *paths, const char *directory, const char *name)
{
    const char *unit = text_after(name, "libHS");
    size_t stem = unit ? stem_length(unit) : 0;
    for (const char *at = directory; stem && (at = strchr(at, '/')); at++) {
        if (strncmp(at + 1, unit, stem) != 0)
            continue;
        AUTO_FREE char *store = xstrndup(directory, (size_t)(at - directory) + 1);
        AUTO_FREE char *own = xstrndup(at + 1, strcspn(at + 1, "/"));
        AUTO_STRLIST struct strlist siblings = {0};
        add_alike(&siblings, store, own);
        for (size_t i = 0; i < siblings.count; i++) {
            AUTO_FREE char *inside = concat(siblings.items[i], at + 1 + strlen(own), NULL);
            add_alike(paths, inside, name);
        }
    }
}

static char *other_builds(const struct loaded *object)
{
    AUTO_STRLIST struct strlist paths = {0};
    AUTO_STRLIST struct strlist builds = {0};
    for (size_t i = 0; i < object->searched.count; i++) {
        add_alike(&paths, object->searched.items[i], object->name);
        add_store_builds(&paths, object->searched.items[i], object->name);
    }
    for (size_t i = 0; i < paths.count; i++) {
        AUTO_FREE char *real = path_resolve(paths.items[i]);
        if (strstr(lbasename(paths.items[i]), ".so") && path_exists(real))
            strlist_add_unique(&builds, real);
    }
    return builds.count ? strlist_join(&builds, ", ") : NULL;
}

/* No search path leads to an interpreter, or to a name with a slash. */
static const char *link_remedy(const struct link_map *map, const char *name)
{
    if (text_equal(name, map->objects[0]->dso->interpreter))
        return "-Wl,--dynamic-linker=FILE";
    return strchr(name, '/') ? "a build of it that has a SONAME" : "-Wl,-rpath,DIRECTORY";
}

static void report_not_found(struct findings *findings, const struct link_map *map,
                             const struct loaded *object)
{
    const char *asker = (object->needed_by ? object->needed_by : map->objects[0])->path;
    bool preload = !object->needed_by && object->group == 0;
    AUTO_FREE char *searched = strlist_join(&object->searched, ", ");
    AUTO_FREE char *others = other_builds(object);
    char *cause = concat(object->name, preload ? ", to be preloaded into " : ", needed by ", asker,
                         ", is not found", *searched ? "; searched " : "", searched,
                         object->problem ? "; " : "", object->problem ? object->problem : "",
                         others ? "; another build is installed, so a rebuild is due: " : "",
                         others ? others : "", NULL);
    char *fix = preload  ? xstrdup("correct LD_PRELOAD")
                : others ? xasprintf("rebuild %s against the installed build", asker)
                         : xasprintf("install %s, or relink %s with %s", object->name, asker,
                                     link_remedy(map, object->name));
    findings_add(findings, "not-found", asker, cause, fix)->is_warning = preload;
}

static char *fix_search_path(const struct dso *dso, const struct strlist *entries)
{
    AUTO_FREE char *joined = strlist_join(entries, ":");
    AUTO_FREE char *path = text_shell_word(joined);
    AUTO_FREE char *file = text_shell_word(dso->path);
    const char *guard = *dso->path == '-' ? "./" : "";
    return entries->count ? xasprintf("patchelf --set-rpath %s %s%s", path, guard, file)
                          : xasprintf("patchelf --remove-rpath %s%s", guard, file);
}

/* Whether one of `directories` plainly holds the very file, which saves searching all of them. */
static bool leads_to(const struct strlist *directories, const struct loaded *need)
{
    const char *name = lbasename(need->dso->path);
    AUTO_FREE char *parent = path_parent(need->dso->path);
    for (size_t i = 0; text_equal(name, need->name) && i < directories->count; i++)
        if (text_equal(lbasename(directories->items[i]), lbasename(parent)) &&
            (text_equal(directories->items[i], parent) ||
             path_same_file(directories->items[i], parent)))
            return true;
    return false;
}

/* Only a search path of somebody else's can supply what the object would not find itself. */
static void find_luck(struct findings *findings, struct loader *loader, const struct link_map *map,
                      const struct loaded *object)
{
    AUTO_STRLIST struct strlist own = {0};
    if (object->dso->runpath && !map->is_secure) {
        AUTO_FREE char *origin = path_parent(object->dso->path);
        search_path_expand(&own, object->dso->runpath, origin);
    }
    for (size_t i = 0; object->needs && i < object->dso->needed.count; i++) {
        const struct loaded *need = object->needs[i];
        const char *name = object->dso->needed.items[i];
        if (!need || !need->path_owner || need->path_owner == object || need->needed_by == object ||
            (text_equal(name, need->name) && leads_to(&own, need)) ||
            loader_finds_alone(loader, map, object, name))
            continue;
        AUTO_STRLIST struct strlist entries = {0};
        AUTO_FREE char *directory = path_parent(need->path);
        strlist_add_words(&entries, dso_search_path(object->dso), ":");
        strlist_take(&entries, *directory == '/' ? xstrdup(directory) : path_resolve(directory));
        struct finding *finding = findings_add(
            findings, "found-by-luck", object->path,
            xasprintf("it cannot find %s itself, and works by luck: the search path of %s "
                      "has loaded it already",
                      name, need->path_owner->path),
            fix_search_path(object->dso, &entries));
        finding->is_warning = true;
        finding->key = xasprintf("%ju %ju %s", (uintmax_t)object->dso->status.st_dev,
                                 (uintmax_t)object->dso->status.st_ino, name);
    }
}

/* To the loader, a longer name such as $ORIGINAL is plain text. */
static bool is_anchored(const char *entry)
{
    const char *rest = text_after(entry, "$ORIGIN");
    return *entry == '/' || text_after(entry, "${ORIGIN}") ||
           (rest && !isalnum((unsigned char)*rest) && *rest != '_');
}

static char *fix_rpath(const struct link_map *map, struct catalogue *catalogue,
                       const struct strlist *entries)
{
    const struct loaded *file = map->objects[0];
    for (size_t i = 0; i < catalogue->family_count; i++) {
        const struct flavour *choice = catalogue_choice(catalogue, file, catalogue->families[i]);
        if (choice)
            return fix_retarget(catalogue->families[i], choice, file->dso->path);
    }
    return fix_search_path(file->dso, entries);
}

/* Where there is no flavour to override, DT_RPATH is a packager's fair choice. */
static bool loads_runtime(const struct link_map *map, struct catalogue *catalogue)
{
    for (size_t i = 1; i < map->count; i++)
        if (runtime_is(catalogue, map->objects[i]))
            return true;
    return false;
}

static void find_bad_entries(struct findings *findings, const struct link_map *map,
                             struct catalogue *catalogue)
{
    const struct loaded *file = map->objects[0];
    const char *text = dso_search_path(file->dso);
    AUTO_STRLIST struct strlist entries = {0};
    AUTO_STRLIST struct strlist good = {0};
    AUTO_STRLIST struct strlist relative = {0};
    strlist_add_fields(&entries, text, ":");
    for (size_t i = 0; i < entries.count; i++)
        if (*entries.items[i])
            strlist_add(is_anchored(entries.items[i]) ? &good : &relative, entries.items[i]);

    size_t first = findings->count;
    if (entries.count && !file->dso->runpath && loads_runtime(map, catalogue))
        findings_add(findings, "rpath", file->path,
                     xasprintf("it has a DT_RPATH (%s), which beats LD_LIBRARY_PATH, so no launch "
                               "can override what it finds there",
                               text),
                     fix_rpath(map, catalogue, &good));
    if (good.count + relative.count < entries.count)
        findings_add(findings, "empty-search-entry", file->path,
                     xasprintf("its search path (%s) has an empty entry, which loads libraries "
                               "from the current directory",
                               text),
                     fix_search_path(file->dso, &good));
    for (size_t i = 0; i < relative.count; i++)
        findings_add(findings, "relative-search-entry", file->path,
                     xasprintf("its search entry %s depends on the current directory; an entry "
                               "should start with / or $ORIGIN",
                               relative.items[i]),
                     fix_search_path(file->dso, &good));
    for (size_t i = first; i < findings->count; i++)
        findings->items[i].is_warning = true;
}

void findings_of_searches(struct findings *findings, struct loader *loader,
                          const struct link_map *map, struct catalogue *catalogue)
{
    find_bad_entries(findings, map, catalogue);
    for (size_t i = 1; i < map->count; i++)
        if (map->objects[i]->dso)
            find_luck(findings, loader, map, map->objects[i]);
        else
            report_not_found(findings, map, map->objects[i]);
}
