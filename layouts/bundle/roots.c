/* The given files: whether they can be bundled, for which machine, and with which layout. */
#include <fnmatch.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "elf/search_path.h"
#include "flavours/embedded.h"
#include "layouts/bundle/plan.h"

/* The prefix of the cross tools for files that are not for this machine, or NULL. */
static const char *foreign_triplet(GElf_Half machine)
{
    static const struct {
        GElf_Half machine;
        const char *triplet;
    } known[] = {{EM_X86_64, "x86_64-linux-gnu"},
                 {EM_AARCH64, "aarch64-linux-gnu"},
                 {EM_RISCV, "riscv64-linux-gnu"}};
    AUTO_FREE char *path = path_of_self();
    AUTO_DSO struct dso self = {0};
    struct error ignored;
    if (!path || !dso_open(&self, path, DSO_READ, &ignored) || self.header.e_machine == machine)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].machine == machine)
            return known[i].triplet;
    return NULL;
}

static bool choose_machine(struct bundle *bundle, struct error *error)
{
    const struct bundle_request *request = bundle->request;
    AUTO_DSO struct dso first = {0};
    if (!dso_open(&first, request->files.items[0], DSO_READ, error))
        return false;
    const char *triplet = foreign_triplet(first.header.e_machine);
    bundle->compiler = request->compiler ? xstrdup(request->compiler)
                       : triplet         ? concat(triplet, "-gcc", NULL)
                                         : xstrdup("cc");
    AUTO_STRLIST struct strlist search = {0};
    strlist_add_words(&search, request->library_path, ":;");
    if (triplet)
        strlist_take(&search, concat("/usr/", triplet, "/lib", NULL));
    AUTO_FREE char *joined = strlist_join(&search, ":");
    bundle->loader = loader_new(&(struct loader_environment){
        .library_path = search.count ? joined : NULL, .is_baseline = true});
    return true;
}

static bool check_root(const struct bundle *bundle, const struct dso *dso, struct error *error)
{
    const struct dso *first = bundle->count ? bundle->members[0]->source : dso;
    if (!dso->dynamic_count || (dso_is_program(dso) && !dso->interpreter))
        return fail(error, "it is %s",
                    dso_is_program(dso) ? "a static program, which needs no bundle"
                                        : "not a program or shared library");
    if (dso->status.st_mode & (S_ISUID | S_ISGID))
        return fail(error, "it is set-id, and the loader does not follow $ORIGIN for such a "
                           "program; bundle a copy without that mode");
    if (!dso_same_machine(dso, first))
        return fail(error, "it is for another machine than %s; make a bundle for each",
                    first->path);
    return true;
}

static bool add_root(struct bundle *bundle, const char *file, struct error *error)
{
    /* A library's $ORIGIN is where it really is, as it would be for the link that made it. */
    AUTO_FREE char *real = path_resolve(file);
    struct link_map *map = &bundle->maps[bundle->root_count];
    if (!loader_start(bundle->loader, real, map, error))
        return false;
    const struct dso *dso = map->objects[0]->dso;
    bool added = (check_root(bundle, dso, error) || fail_within(error, "cannot bundle %s", file)) &&
                 members_add(bundle, dso_is_program(dso) ? ROLE_PROGRAM : ROLE_FOREIGN,
                             lbasename(file), dso, error);
    if (bundle->count > bundle->root_count)
        bundle->root_count++;
    else
        link_map_free(map);
    return added;
}

static bool take_family(struct bundle *bundle, const struct family *family, struct error *error)
{
    if (bundle->family && bundle->family != family)
        return fail(error,
                    "the files use two layouts, %s and %s, and a bundle has the flavours of one; "
                    "choose it with --layout",
                    bundle->family->directory, family->directory);
    bundle->family = family;
    return true;
}

/* The layouts that search paths name, whatever LD_LIBRARY_PATH makes the files load. */
static bool find_family(struct bundle *bundle, const struct link_map *map, struct error *error)
{
    struct catalogue *catalogue = &bundle->catalogue;
    catalogue_learn(catalogue, map);
    AUTO_STRLIST struct strlist settled = {0};
    for (size_t i = 0; i < map->count; i++) {
        const struct dso *dso = map->objects[i]->dso;
        if (!dso)
            continue;
        AUTO_FREE char *origin = path_parent(dso->path);
        AUTO_STRLIST struct strlist directories = {0};
        search_path_expand(&directories, dso_search_path(dso), origin);
        for (size_t j = 0; j < directories.count; j++) {
            const struct family *family =
                catalogue_directory(catalogue, directories.items[j], NULL);
            /* As in the loader, the first to ask for a runtime decides. */
            if (!family || strlist_contains(&settled, family->soname))
                continue;
            strlist_add(&settled, family->soname);
            if (!take_family(bundle, family, error))
                return false;
        }
    }
    return true;
}

static bool choose_family(struct bundle *bundle, struct error *error)
{
    const struct bundle_request *request = bundle->request;
    for (size_t i = 0; !request->layout_is_forced && i < bundle->root_count; i++)
        if (!find_family(bundle, &bundle->maps[i], error))
            return false;
    if (bundle->family || !request->layout)
        return true;
    bundle->family = catalogue_add(&bundle->catalogue, request->layout, error);
    return bundle->family;
}

/* Fails unless the bundle's runtime can be the only one that the root gets. */
static bool check_runtime(struct bundle *bundle, const struct link_map *map, struct error *error)
{
    const struct family *family = bundle->family;
    const char *file = map->objects[0]->path;
    bool loads_runtime = false, loads_other = false;
    const char *stock = NULL;
    for (size_t i = 1; i < map->count; i++) {
        const char *name = lbasename(map->objects[i]->name);
        if ((family && family_has_name(family, name)) || name_is_client(bundle, name))
            loads_runtime = true;
        else if (fnmatch("libHS*-ghc*.so", name, 0) == 0)
            stock = name;
        loads_other |= stock && text_after(name, HELPER_PREFIX "ghc");
    }
    if (stock && !loads_other)
        return fail(error,
                    "%s loads %s, but not through a layout of that GHC; make one with 'soflav "
                    "adopt ghc DIR', and give it with --layout DIR",
                    file, stock);
    AUTO_DSO struct dso dso = {0};
    if (!family || !dso_open(&dso, file, DSO_MAPPED, error))
        return !family;
    if (family_has_name(family, dso.soname) || family_has_name(family, lbasename(file)))
        return fail(error, "%s is the runtime itself; give the files that use it", file);
    return !loads_runtime || !embedded_runtime(family, &dso) ||
           fail(error,
                "%s has the runtime linked into it, and would load a second; link it "
                "dynamically through the layout",
                file);
}

bool roots_read(struct bundle *bundle, struct error *error)
{
    const struct strlist *files = &bundle->request->files;
    bundle->maps = XCNEWVEC(struct link_map, files->count);
    bool read = choose_machine(bundle, error);
    for (size_t i = 0; read && i < files->count; i++)
        read = add_root(bundle, files->items[i], error);
    read = read && choose_family(bundle, error);
    for (size_t i = 0; read && i < bundle->root_count; i++)
        read = check_runtime(bundle, &bundle->maps[i], error);
    return read;
}
