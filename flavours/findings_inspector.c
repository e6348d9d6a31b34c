/* The check in depth, of a file and of a layout. */
#include "base/alloc.h"
#include "base/path.h"
#include "base/table.h"
#include "base/text.h"
#include "elf/evidence.h"
#include "flavours/adopted.h"
#include "flavours/findings_rules.h"

struct inspector {
    struct loader *loader;
    struct catalogue catalogue;
    struct bindings bindings;
    struct strlist layouts; /* those already judged */
    struct table reported;  /* the keys of findings */
};

struct inspector *inspector_new(const char *root)
{
    struct inspector *inspector = XCNEW(struct inspector);
    inspector->loader = loader_new(&(struct loader_environment){.root = root});
    inspector->catalogue.root = root;
    return inspector;
}

void inspector_free(struct inspector *inspector)
{
    bindings_free(&inspector->bindings);
    catalogue_free(&inspector->catalogue);
    loader_free(inspector->loader);
    strlist_free(&inspector->layouts);
    table_free(&inspector->reported, NULL);
    free(inspector);
}

struct catalogue *inspector_catalogue(struct inspector *inspector)
{
    return &inspector->catalogue;
}

static bool check_flavour(const struct family *family, const struct flavour *flavour,
                          struct error *error)
{
    AUTO_FREE char *file = family_flavour_file(family, flavour);
    AUTO_DSO struct dso dso = {0};
    if (!dso_open(&dso, file, DSO_MAPPED, error))
        return false;
    if (!text_equal(dso.soname, family->soname))
        return fail(error, "%s does not have the SONAME %s", file, family->soname);
    if (!evidence_exports(&dso, family->witness))
        return fail(error, "%s does not export %s", file, family->witness);
    if (!family->needs_threads || !(flavour->traits & TRAIT_THREADED))
        return true;
    AUTO_FREE char *directory = family_flavour_directory(family, flavour);
    AUTO_FREE char *helper = path_join(directory, family->needs_threads);
    return path_exists(helper) || fail(error, "%s is gone", helper);
}

void findings_of_layout(struct findings *findings, struct inspector *inspector,
                        const struct family *family)
{
    if (strlist_contains(&inspector->layouts, family->directory))
        return;
    strlist_add(&inspector->layouts, family->directory);
    struct error error;
    /* The manifest names this machine's files, which say nothing about another root. */
    if (!inspector->catalogue.root && !adopted_check(family, &error))
        findings_add(findings, "ghc-changed", family->directory, xstrdup(error.text),
                     fix_layout(family));
    for (size_t i = 0; i < family->flavour_count; i++)
        if (!check_flavour(family, &family->flavours[i], &error))
            findings_add(
                findings, "damaged-layout", family->directory,
                xasprintf("the flavour %s is damaged: %s", family->flavours[i].name, error.text),
                fix_layout(family));
}

/* With a library missing or damaged, its symbols would only say so again. */
static bool is_whole(struct findings *findings, struct inspector *inspector,
                     const struct link_map *map)
{
    bool whole = true;
    for (size_t i = 1; i < map->count; i++) {
        const struct loaded *object = map->objects[i];
        struct mapped *file = object->dso ? bindings_file(&inspector->bindings, object->dso) : NULL;
        if (file && file->problem)
            findings_add(findings, "damaged-file", map->objects[0]->path, xstrdup(file->problem),
                         xasprintf("reinstall or rebuild %s", object->path));
        if (file)
            file->uses++;
        whole &= file && !file->problem;
    }
    return whole;
}

static void drop_repeats(struct findings *findings, struct inspector *inspector)
{
    size_t kept = 0;
    for (size_t i = 0; i < findings->count; i++) {
        struct finding *finding = &findings->items[i];
        void **slot = finding->key ? table_slot(&inspector->reported, finding->key) : NULL;
        if (slot && *slot) {
            finding_free(finding);
            continue;
        }
        if (slot)
            *slot = inspector;
        findings->items[kept++] = *finding;
    }
    findings->count = kept;
}

static void inspect_map(struct findings *findings, struct inspector *inspector,
                        const struct link_map *map)
{
    struct catalogue *catalogue = &inspector->catalogue;
    findings_of_map(findings, inspector->loader, map, catalogue);
    drop_repeats(findings, inspector);
    if (is_whole(findings, inspector, map)) {
        findings_of_symbols(findings, &inspector->bindings, map, catalogue);
        findings_of_copies(findings, &inspector->bindings, map, catalogue);
    }
    for (size_t i = 0; i < map->count; i++) {
        struct build build = catalogue_identify(catalogue, map->objects[i]);
        if (build.kind == BUILD_FLAVOUR)
            findings_of_layout(findings, inspector, build.family);
    }
}

bool findings_of_file(struct findings *findings, struct inspector *inspector, const char *path,
                      struct error *error)
{
    AUTO_LINK_MAP struct link_map map = {0};
    if (!loader_start(inspector->loader, path, &map, error))
        return false;
    const struct dso *dso = map.objects[0]->dso;
    if (dso->header.e_type != ET_EXEC && dso->header.e_type != ET_DYN)
        return fail(error, "%s: not a program or a shared library", path);
    const struct mapped *file = bindings_file(&inspector->bindings, dso);
    bool readable = !file->problem || fail(error, "%s", file->problem);
    if (readable)
        inspect_map(findings, inspector, &map);
    if (!file->uses)
        bindings_forget(&inspector->bindings, dso);
    return readable;
}
