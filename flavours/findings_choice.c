/* Findings about a file that does not get the flavour it chose. Only the given file's choice binds;
 * that of a library below it is a default for when it is alone. */
#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "elf/search_path.h"
#include "flavours/findings_rules.h"

struct choice {
    const struct family *family;
    const struct flavour *flavour;
    bool is_incidental; /* the layout's bare directory, as an -rpath for each -L gives */
};

/* The flavour that a search entry names, even if its directory is gone. */
static struct choice choice_of_entry(struct catalogue *catalogue, const char *entry,
                                     const char *origin)
{
    AUTO_STRLIST struct strlist expanded = {0};
    search_path_expand(&expanded, entry, origin);
    AUTO_FREE char *directory =
        concat(catalogue->root && *entry == '/' ? catalogue->root : "", expanded.items[0], NULL);
    struct choice choice = {0};
    choice.family = catalogue_directory(catalogue, directory, &choice.flavour);
    if (choice.family) {
        choice.is_incidental =
            choice.flavour == family_default(choice.family) && !text_ends_with(entry, "/.");
        return choice;
    }
    AUTO_FREE char *parent = path_parent(directory);
    const struct family *family = catalogue_directory(catalogue, parent, NULL);
    for (size_t i = 0; family && i < family->flavour_count; i++)
        if (text_equal(family->flavours[i].name, lbasename(directory)))
            return (struct choice){family, &family->flavours[i], false};
    return choice;
}

static void judge_choice(struct findings *findings, const struct link_map *map,
                         struct catalogue *catalogue, struct choice choice)
{
    const struct loaded *file = map->objects[0];
    const struct family *family = choice.family;
    const struct loaded *runtime = runtime_find(catalogue, map, family);
    struct build build = runtime ? catalogue_identify(catalogue, runtime) : (struct build){0};
    if (runtime && (runtime == file || runtime_is_overridden(runtime) ||
                    (build.kind == BUILD_FLAVOUR && build.flavour == choice.flavour)))
        return;
    const char *name = choice.flavour->name;
    AUTO_FREE char *wanted = family_flavour_file(family, choice.flavour);
    AUTO_FREE char *outcome =
        runtime ? concat(runtime->path, " loads instead", NULL) : xstrdup("no runtime loads");
    if (!runtime_is_named(family, file->dso)) {
        if (!choice.is_incidental && (runtime || choice.flavour != family_default(family)))
            findings_add(findings, "dropped-needed", file->path,
                         xasprintf("its search path chooses the flavour %s, but it has no NEEDED "
                                   "entry for %s (--as-needed drops it), so %s",
                                   name, family->soname, outcome),
                         fix_retarget(family, choice.flavour, file->dso->path));
    } else if (!path_exists(wanted)) {
        findings_add(
            findings, "missing-flavour", file->path,
            xasprintf("it chooses the flavour %s, but %s is gone, so %s", name, wanted, outcome),
            fix_layout(family));
    } else if (runtime) {
        findings_add(
            findings, "shadowed-flavour", file->path,
            xasprintf("it chooses the flavour %s, but an earlier entry wins: %s", name, outcome),
            fix_retarget(family, choice.flavour, file->dso->path));
    }
}

void findings_of_choice(struct findings *findings, const struct link_map *map,
                        struct catalogue *catalogue)
{
    const struct dso *dso = map->objects[0]->dso;
    AUTO_STRLIST struct strlist entries = {0};
    strlist_add_words(&entries, dso_search_path(dso), ":");
    if (!entries.count)
        return;
    /* $ORIGIN follows a link to a program, though not one to a library. */
    AUTO_FREE char *file = dso_is_program(dso) ? path_resolve(dso->path) : xstrdup(dso->path);
    AUTO_FREE char *origin = path_parent(file);

    AUTO_FREE struct choice *choices = XNEWVEC(struct choice, entries.count);
    size_t count = 0;
    for (size_t i = 0; i < entries.count; i++) {
        struct choice choice = choice_of_entry(catalogue, entries.items[i], origin);
        if (!choice.family)
            continue;
        size_t at = 0;
        while (at < count && !text_equal(choices[at].family->soname, choice.family->soname))
            at++;
        if (at == count)
            choices[count++] = choice;
        else if (choices[at].is_incidental && !choice.is_incidental)
            choices[at] = choice;
    }
    for (size_t i = 0; i < count; i++)
        judge_choice(findings, map, catalogue, choices[i]);
}
