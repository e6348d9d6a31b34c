/* Findings about imports that nothing defines: runtime symbols, other symbols, and versions. */

#include <fnmatch.h>

#include "base/alloc.h"
#include "base/text.h"
#include "flavours/findings_rules.h"

/* One object of a map, and the imports that it is left with. */
struct user {
    struct bindings *bindings;
    const struct link_map *map;
    struct catalogue *catalogue;
    const struct loaded *object;
    const struct mapped *file;
    struct imports missing;
};

static char *describe_missing(const struct user *user)
{
    enum {
        SHOWN = 3
    };
    AUTO_STRLIST struct strlist names = {0};
    for (size_t i = 0; i < user->missing.count && i < SHOWN; i++) {
        struct symbol symbol = symbols_at(&user->file->symbols, user->missing.items[i].index);
        strlist_take(&names,
                     concat(symbol.name, symbol.version ? "@" : NULL, symbol.version, NULL));
    }
    if (user->missing.count > SHOWN)
        strlist_take(&names, xasprintf("and %zu more", user->missing.count - SHOWN));
    return strlist_join(&names, ", ");
}

static const char *subject_of(const struct user *user)
{
    return user->object->index ? user->object->path : "it";
}

static size_t count_defined(const struct user *user, const struct family *family,
                            const struct flavour *flavour)
{
    AUTO_FREE char *path = family_flavour_file(family, flavour);
    struct dso dso = {.path = path};
    if (stat(path, &dso.status) != 0)
        return 0;
    const struct mapped *provider = bindings_file(user->bindings, &dso);
    size_t count = 0;
    for (size_t i = 0; i < user->missing.count; i++)
        count += bindings_match(provider, user->file, user->missing.items[i], true) != 0;
    return count;
}

/* The flavour that defines the most of what is missing, the default if it can be; or NULL. */
static const struct flavour *best_flavour(const struct user *user, const struct family *family)
{
    const struct flavour *best = family_default(family);
    size_t most = count_defined(user, family, best);
    for (size_t i = 0; i < family->flavour_count && most < user->missing.count; i++) {
        size_t count = count_defined(user, family, &family->flavours[i]);
        if (count > most) {
            most = count;
            best = &family->flavours[i];
        }
    }
    return most ? best : NULL;
}

/* Compiled Haskell always uses the runtime's stg_ entry points. */
static bool lacks_ghc_runtime(const struct user *user)
{
    for (size_t i = 0; i < user->map->count; i++)
        if (runtime_has_ghc_name(user->map->objects[i]->dso->soname))
            return false;
    for (size_t i = 0; i < user->missing.count; i++) {
        const char *name = symbols_at(&user->file->symbols, user->missing.items[i].index).name;
        if (text_after(name, "stg_") || text_equal(name, "hs_init"))
            return true;
    }
    return false;
}

static void report_dangling(struct findings *findings, const struct user *user,
                            const struct family *family, const struct flavour *flavour)
{
    const struct loaded *file = user->map->objects[0];
    AUTO_FREE char *names = describe_missing(user);
    char *fix = fix_retarget(family, flavour, file->dso->path);
    if (fnmatch("libHS*-ghc*.so", lbasename(file->path), 0) == 0)
        fix = reconcat(
            fix,
            "link its user with a layout's bin/ghc; or, unless it belongs to GHC or the system: ",
            fix, NULL);
    findings_add(findings, "dangling-runtime", file->path,
                 xasprintf("%s uses %s (%s), but no NEEDED entry loads it", subject_of(user),
                           family ? family->soname : "GHC's runtime", names),
                 fix);
}

/* True if the cause is a missing runtime, which the other objects would only repeat. */
static bool report_missing(struct findings *findings, const struct user *user)
{
    const struct loaded *file = user->map->objects[0];
    AUTO_FREE char *names = describe_missing(user);
    for (size_t i = 0; i < user->catalogue->family_count; i++) {
        const struct family *family = user->catalogue->families[i];
        if (text_equal(user->object->name, family->needs_threads) && user->object->index)
            return false; /* the link map alone shows that */
        const struct flavour *flavour = best_flavour(user, family);
        if (!flavour)
            continue;
        if (!runtime_find(user->catalogue, user->map, family)) {
            report_dangling(findings, user, family, flavour);
            return true;
        }
        findings_add(findings, "unresolved-symbol", file->path,
                     xasprintf("%s uses %s, which the flavour %s has and the one that loads lacks",
                               subject_of(user), names, flavour->name),
                     fix_retarget(family, flavour, file->dso->path));
        return false;
    }
    if (lacks_ghc_runtime(user)) {
        report_dangling(findings, user, NULL, NULL);
        return true;
    }
    findings_add(findings, "unresolved-symbol", file->path,
                 xasprintf("%s uses %s, which nothing that loads defines", subject_of(user), names),
                 xasprintf("relink %s with the library that defines it, and with -Wl,-z,defs",
                           user->object->path));
    return false;
}

/* The loader lets a library that defines no versions at all stand in for any. */
static bool lacks_version(const struct versions *versions, const char *name)
{
    bool defines_any = false;
    for (size_t i = 0; i < versions->count; i++) {
        if (!versions->nodes[i].name || versions->nodes[i].file)
            continue;
        if (text_equal(versions->nodes[i].name, name))
            return false;
        defines_any = true;
    }
    return defines_any;
}

static const struct loaded *dependency_called(const struct loaded *object, const char *name)
{
    for (size_t i = 0; object->needs && i < object->dso->needed.count; i++)
        if (text_equal(object->dso->needed.items[i], name))
            return object->needs[i];
    return NULL;
}

static bool report_versions(struct findings *findings, const struct user *user)
{
    size_t before = findings->count;
    const struct versions *versions = &user->file->symbols.versions;
    for (size_t i = 0; i < versions->count && !user->map->is_musl; i++) {
        const struct version_node *node = &versions->nodes[i];
        const struct loaded *need = node->name && node->file && !node->weak
                                        ? dependency_called(user->object, node->file)
                                        : NULL;
        if (need &&
            lacks_version(&bindings_file(user->bindings, need->dso)->symbols.versions, node->name))
            findings_add(findings, "missing-version", user->map->objects[0]->path,
                         xasprintf("%s needs the version %s, which %s does not define",
                                   subject_of(user), node->name, need->path),
                         xasprintf("install a newer %s, or rebuild %s against this one", node->file,
                                   user->object->path));
    }
    return findings->count > before;
}

void findings_of_symbols(struct findings *findings, struct bindings *bindings,
                         const struct link_map *map, struct catalogue *catalogue)
{
    bool done = false;
    for (size_t i = 0; i < map->count && !done; i++) {
        const struct loaded *object = map->objects[i];
        struct user user = {bindings, map, catalogue, object, bindings_file(bindings, object->dso),
                            {0}};
        if (report_versions(findings, &user))
            continue;
        user.missing = bindings_unresolved(bindings, map, object);
        done = user.missing.count && report_missing(findings, &user);
        free(user.missing.items);
    }
}
