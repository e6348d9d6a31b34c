/* Findings about which runtime a link map holds: how many, and whether it has threads. */
#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "flavours/findings_rules.h"

bool runtime_has_ghc_name(const char *name)
{
    const char *rest = name ? text_after(name, "libHSrts") : NULL;
    return rest && strstr(rest, "-ghc") && text_ends_with(rest, ".so");
}

bool runtime_is(struct catalogue *catalogue, const struct loaded *object)
{
    if (!object->dso)
        return false;
    enum build_kind kind = catalogue_identify(catalogue, object).kind;
    return kind == BUILD_NONE ? runtime_has_ghc_name(object->dso->soname) : kind != BUILD_STUB;
}

/* The runtime that is there during a group's loading. One that a failed dlopen brought is not. */
static const struct loaded *runtime_during(struct catalogue *catalogue, const struct link_map *map,
                                           const struct family *family, size_t group)
{
    for (size_t i = 0; i < map->count; i++) {
        const struct loaded *object = map->objects[i];
        if ((object->is_unloaded && object->group != group) || !runtime_is(catalogue, object))
            continue;
        const struct family *own = catalogue_identify(catalogue, object).family;
        if (own && text_equal(own->soname, family->soname))
            return object;
    }
    return NULL;
}

const struct loaded *runtime_find(struct catalogue *catalogue, const struct link_map *map,
                                  const struct family *family)
{
    return runtime_during(catalogue, map, family, 0);
}

bool runtime_is_named(const struct family *family, const struct dso *dso)
{
    for (size_t i = 0; i < dso->needed.count; i++)
        if (family_has_name(family, dso->needed.items[i]))
            return true;
    return false;
}

/* Runtimes of two GHC versions export the same names, so they clash as two flavours do. */
static bool are_rivals(struct catalogue *catalogue, const struct loaded *a, const struct loaded *b)
{
    if (runtime_has_ghc_name(a->dso->soname) && runtime_has_ghc_name(b->dso->soname))
        return true;
    const struct family *one = catalogue_identify(catalogue, a).family;
    const struct family *other = catalogue_identify(catalogue, b).family;
    return one && other && text_equal(one->soname, other->soname);
}

static const char *asker_of(const struct loaded *object)
{
    return object->needed_by                   ? object->needed_by->path
           : object->found_by == FOUND_PRELOAD ? "LD_PRELOAD"
                                               : object->path;
}

/* Converts each file that asked for one of the two from outside a layout. */
static char *fix_two_runtimes(struct catalogue *catalogue, const struct link_map *map,
                              const struct loaded *const pair[2])
{
    if (map->is_musl && pair[0]->found_by == FOUND_PRELOAD)
        return xstrdup("musl does not know a preloaded file by its SONAME; unset LD_PRELOAD, and "
                       "put the flavour's directory in LD_LIBRARY_PATH");
    AUTO_STRLIST struct strlist steps = {0};
    const struct family *family = NULL;
    for (size_t i = 0; i < 2; i++) {
        struct build build = catalogue_identify(catalogue, pair[i]);
        family = family ? family : build.family;
        if (build.kind == BUILD_FLAVOUR || !pair[i]->needed_by)
            continue;
        AUTO_FREE char *step = fix_retarget(family, build.flavour, pair[i]->needed_by->dso->path);
        strlist_add_unique(&steps, step);
    }
    return steps.count ? strlist_join(&steps, " && ")
                       : xasprintf("name the runtime by its SONAME, %s, and not by a path",
                                   pair[1]->dso->soname ? pair[1]->dso->soname : pair[1]->name);
}

static void find_two_runtimes(struct findings *findings, const struct link_map *map,
                              struct catalogue *catalogue)
{
    for (size_t second = 1; second < map->count; second++) {
        if (!runtime_is(catalogue, map->objects[second]))
            continue;
        for (size_t first = 0; first < second; first++) {
            const struct loaded *const pair[2] = {map->objects[first], map->objects[second]};
            if ((pair[0]->is_unloaded && pair[0]->group != pair[1]->group) ||
                !runtime_is(catalogue, pair[0]) || !are_rivals(catalogue, pair[0], pair[1]))
                continue;
            findings_add(findings, "two-runtimes", map->objects[0]->path,
                         xasprintf("two runtimes load: %s, for %s, and %s, for %s", pair[0]->path,
                                   asker_of(pair[0]), pair[1]->path, asker_of(pair[1])),
                         fix_two_runtimes(catalogue, map, pair));
            break;
        }
    }
}

/* The flavour that loads, if `object` is the family's needs-threads library and will be refused. */
static const struct flavour *lacking_threads(struct catalogue *catalogue,
                                             const struct link_map *map,
                                             const struct family *family,
                                             const struct loaded *object)
{
    if (!object->dso || !object->needed_by || !text_equal(object->name, family->needs_threads))
        return NULL;
    const struct loaded *runtime = runtime_during(catalogue, map, family, object->group);
    const struct flavour *flavour = runtime ? catalogue_identify(catalogue, runtime).flavour : NULL;
    return flavour && !(flavour->traits & TRAIT_THREADED) ? flavour : NULL;
}

bool runtime_is_overridden(const struct loaded *runtime)
{
    return runtime->found_by == FOUND_LIBRARY_PATH || runtime->found_by == FOUND_PRELOAD;
}

static void find_lack_of_threads(struct findings *findings, const struct link_map *map,
                                 struct catalogue *catalogue, const struct family *family)
{
    for (size_t i = 1; i < map->count; i++) {
        const struct loaded *object = map->objects[i];
        const struct flavour *loaded = lacking_threads(catalogue, map, family, object);
        const struct flavour *threaded = NULL;
        if (!loaded)
            continue;
        AUTO_FREE char *directory = path_parent(object->dso->path);
        if (catalogue_directory(catalogue, directory, &threaded) != family)
            continue;
        const struct loaded *runtime = runtime_during(catalogue, map, family, object->group);
        const struct loaded *decider = runtime->needed_by ? runtime->needed_by : map->objects[0];
        findings_add(
            findings, "needs-threads", object->needed_by->path,
            xasprintf("it needs a threaded flavour of %s, but %s loads %s", family->soname,
                      runtime_is_overridden(runtime) ? "the launch override" : decider->path,
                      loaded->name),
            runtime_is_overridden(runtime)
                ? xasprintf("override with a threaded flavour, such as %s", threaded->name)
                : fix_retarget(family, threaded, decider->dso->path));
    }
}

void findings_of_runtimes(struct findings *findings, const struct link_map *map,
                          struct catalogue *catalogue)
{
    find_two_runtimes(findings, map, catalogue);
    for (size_t i = 0; i < catalogue->family_count; i++)
        find_lack_of_threads(findings, map, catalogue, catalogue->families[i]);
}

bool findings_refuse_dlopen(const struct link_map *map, struct catalogue *catalogue)
{
    catalogue_learn(catalogue, map);
    for (size_t i = map->count; i-- > 1 && map->objects[i]->group == map->group_count - 1;) {
        if (!map->objects[i]->dso)
            return true;
        for (size_t j = 0; j < catalogue->family_count; j++)
            if (lacking_threads(catalogue, map, catalogue->families[j], map->objects[i]))
                return true;
    }
    return false;
}
