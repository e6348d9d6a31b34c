#include "flavours/verdict.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "flavours/embedded.h"
#include "flavours/findings_rules.h"

static struct verdict *verdicts_add(struct verdicts *verdicts, struct verdict verdict)
{
    verdicts->items = array_grow(verdicts->items, verdicts->count, sizeof verdict);
    verdicts->items[verdicts->count] = verdict;
    return &verdicts->items[verdicts->count++];
}

/* Whether it is a layout's own file, which passes a request on and chooses nothing. */
static bool is_go_between(struct catalogue *catalogue, const struct loaded *object)
{
    return (object->dso->soname && text_after(object->dso->soname, "libsoflav-")) ||
           catalogue_identify(catalogue, object).kind == BUILD_STUB;
}

static void find_decider(struct verdict *verdict, struct catalogue *catalogue)
{
    const struct loaded *link = verdict->runtime;
    while (link->found_by != FOUND_LIBRARY_PATH && link->needed_by &&
           is_go_between(catalogue, link->needed_by))
        link = link->needed_by;
    verdict->rule = link->found_by;
    const struct loaded *chooser = link->path_owner ? link->path_owner : link->needed_by;
    if (link->found_by == FOUND_GIVEN)
        verdict->decider = DECIDER_ITSELF;
    else if (link->found_by == FOUND_PRELOAD || !chooser)
        verdict->decider = DECIDER_PRELOAD;
    else if (link->found_by == FOUND_LIBRARY_PATH)
        verdict->decider = DECIDER_LIBRARY_PATH;
    else if (link->found_by == FOUND_CACHE || link->found_by == FOUND_SYSTEM)
        verdict->decider = DECIDER_SYSTEM;
    else {
        verdict->chooser = chooser;
        verdict->decider =
            chooser->index == 0 && dso_is_program(chooser->dso) ? DECIDER_PROGRAM : DECIDER_LIBRARY;
    }
}

static enum override find_override(const struct verdict *verdict, const struct link_map *map)
{
    if (verdict->decider == DECIDER_ITSELF)
        return OVERRIDE_NONE;
    if (!verdict->family)
        return OVERRIDE_ADOPT;
    bool beats_path =
        verdict->rule == FOUND_PATH || (verdict->rule == FOUND_RPATH && !map->is_musl);
    bool shared_name = text_equal(verdict->runtime->dso->soname, verdict->family->soname);
    /* A preloaded flavour would load beside a file of another name, not in its place. */
    if (map->is_secure || verdict->rule == FOUND_PATH || (beats_path && !shared_name))
        return OVERRIDE_RETARGET;
    if (beats_path || (verdict->decider == DECIDER_PRELOAD && !map->is_musl))
        return OVERRIDE_PRELOAD;
    return shared_name ? OVERRIDE_LIBRARY_PATH : OVERRIDE_RUN;
}

/* The flavour that an object asks for, by a stock name or by its search path; or NULL. */
static const struct flavour *choice_of(struct catalogue *catalogue, const struct loaded *object,
                                       const struct family *family)
{
    const struct strlist *needed = &object->dso->needed;
    for (size_t i = 0; i < needed->count; i++) {
        const struct flavour *stock = family_find_stock(family, needed->items[i]);
        if (stock)
            return stock;
    }
    if (!strlist_contains(needed, family->soname))
        return NULL;
    const struct flavour *choice = catalogue_choice(catalogue, object, family);
    /* Every library records the default. It counts as a choice only in the given file or a
     * preloaded one. */
    return !object->needed_by || choice != family_default(family) ? choice : NULL;
}

static void find_unmet(struct verdict *verdict, const struct link_map *map,
                       struct catalogue *catalogue)
{
    for (size_t i = 0; i < map->count; i++) {
        const struct loaded *object = map->objects[i];
        if (!object->dso || object->is_unloaded || is_go_between(catalogue, object))
            continue;
        const struct flavour *wanted = choice_of(catalogue, object, verdict->family);
        if (!wanted || text_equal(wanted->name, verdict->flavour))
            continue;
        verdict->unmet = array_grow(verdict->unmet, verdict->unmet_count, sizeof *verdict->unmet);
        verdict->unmet[verdict->unmet_count++] = (struct unmet_choice){object, wanted};
    }
}

/* With no layout to say so, GHC's runtime is known by its name, libHSrts[-V][_WAYS]-ghcV.so. */
static char *flavour_of_ghc_name(const char *soname)
{
    if (!runtime_has_ghc_name(soname))
        return NULL;
    const char *end = strstr(soname, "-ghc");
    const char *ways = memchr(soname, '_', (size_t)(end - soname));
    return ways ? xstrndup(ways + 1, (size_t)(end - ways - 1)) : xstrdup("vanilla");
}

void verdicts_of_map(struct verdicts *verdicts, const struct link_map *map,
                     struct catalogue *catalogue)
{
    for (size_t i = 0; i < map->count; i++) {
        const struct loaded *object = map->objects[i];
        if (!object->dso || object->is_unloaded)
            continue;
        struct build build = catalogue_identify(catalogue, object);
        char *stock = build.kind == BUILD_NONE ? flavour_of_ghc_name(object->dso->soname) : NULL;
        if (build.kind == BUILD_STUB || (build.kind == BUILD_NONE && !stock))
            continue;
        struct verdict *verdict = verdicts_add(
            verdicts, (struct verdict){
                          .family = build.family,
                          .flavour = build.flavour ? xstrdup(build.flavour->name) : stock,
                          .in_layout = build.kind == BUILD_FLAVOUR,
                          .runtime = object,
                      });
        find_decider(verdict, catalogue);
        verdict->override = find_override(verdict, map);
        if (verdict->in_layout)
            find_unmet(verdict, map, catalogue);
    }
}

/* A symbol table lies between the segments and the section headers. A stripped file has only the
 * section names and a debug link there. */
static bool may_have_symbol_table(const struct dso *dso)
{
    enum {
        STRIPPED_GAP_LIMIT = 1024
    };
    GElf_Off end = 0;
    for (size_t i = 0; i < dso->segment_count; i++)
        if (dso->segments[i].p_offset + dso->segments[i].p_filesz > end)
            end = dso->segments[i].p_offset + dso->segments[i].p_filesz;
    return dso->header.e_shoff > end + STRIPPED_GAP_LIMIT;
}

static bool has_static_verdict(const struct verdicts *verdicts, const struct family *family)
{
    for (size_t i = 0; i < verdicts->count; i++)
        if (verdicts->items[i].decider == DECIDER_STATIC &&
            text_equal(verdicts->items[i].family->witness, family->witness))
            return true;
    return false;
}

void verdicts_add_static(struct verdicts *verdicts, const struct link_map *map,
                         const struct catalogue *catalogue, bool thorough)
{
    const struct loaded *given = map->objects[0];
    if (verdicts->count && verdicts->items[0].decider == DECIDER_ITSELF)
        return;
    AUTO_DSO struct dso dso = {0};
    struct error ignored;
    for (size_t i = 0; i < catalogue->family_count; i++) {
        const struct family *family = catalogue->families[i];
        bool shared_too = false;
        for (size_t other = 0; other < verdicts->count; other++)
            shared_too |= verdicts->items[other].family == family;
        if (!(thorough || shared_too || may_have_symbol_table(given->dso)) ||
            has_static_verdict(verdicts, family))
            continue;
        if (!dso.elf && !dso_open(&dso, given->dso->path, DSO_MAPPED, &ignored))
            return;
        if (embedded_runtime(family, &dso))
            verdicts_add(verdicts, (struct verdict){.family = family,
                                                    .runtime = given,
                                                    .decider = DECIDER_STATIC,
                                                    .chooser = given,
                                                    .override = OVERRIDE_RELINK});
    }
}

void verdicts_free(struct verdicts *verdicts)
{
    for (size_t i = 0; i < verdicts->count; i++) {
        free(verdicts->items[i].flavour);
        free(verdicts->items[i].unmet);
    }
    free(verdicts->items);
    *verdicts = (struct verdicts){0};
}

const char *decider_name(enum decider decider)
{
    static const char *const names[] = {
        [DECIDER_PRELOAD] = "LD_PRELOAD", [DECIDER_LIBRARY_PATH] = "LD_LIBRARY_PATH",
        [DECIDER_PROGRAM] = "program",    [DECIDER_LIBRARY] = "library",
        [DECIDER_SYSTEM] = "system",      [DECIDER_ITSELF] = "itself",
        [DECIDER_STATIC] = "static",
    };
    return names[decider];
}

const char *override_name(enum override override)
{
    static const char *const names[] = {
        [OVERRIDE_LIBRARY_PATH] = "LD_LIBRARY_PATH",
        [OVERRIDE_PRELOAD] = "LD_PRELOAD",
        [OVERRIDE_RUN] = "run",
        [OVERRIDE_ADOPT] = "adopt",
        [OVERRIDE_RETARGET] = "retarget",
        [OVERRIDE_RELINK] = "relink",
        [OVERRIDE_NONE] = NULL,
    };
    return names[override];
}
