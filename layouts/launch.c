#include "layouts/launch.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "elf/evidence.h"
#include "elf/loader.h"
#include "flavours/catalogue.h"
#include "flavours/tools.h"
#include "layouts/layout.h"

bool launch_check_flavour(const struct family *family, const struct flavour *flavour,
                          struct error *error)
{
    AUTO_FREE char *file = family_flavour_file(family, flavour);
    AUTO_DSO struct dso dso = {0};
    if (!path_check_searchable(family->directory, error))
        return false;
    return (dso_open(&dso, file, DSO_READ, error) &&
            (text_equal(dso.soname, family->soname) ||
             fail(error, "%s does not have the SONAME %s", file, family->soname))) ||
           fail_within(error, "the flavour %s is damaged; make the layout again", flavour->name);
}

/* A bare name is searched for, and so finds the chosen flavour anyway. */
static bool preloads_runtime(const struct family *family, const char *entry)
{
    AUTO_DSO struct dso dso = {0};
    struct error ignored;
    return strchr(entry, '/') && dso_open(&dso, entry, DSO_READ, &ignored) &&
           family_has_name(family, dso.soname);
}

/* A preloaded runtime beats the search path, so the chosen flavour takes its place. */
static void plan_preload(struct launch *launch, const char *preload)
{
    AUTO_FREE char *file = family_flavour_file(launch->family, launch->flavour);
    bool expressible = !strchr(file, ' '), found = false;
    AUTO_STRLIST struct strlist entries = {0};
    strlist_add_words(&entries, preload, " :");
    for (size_t i = 0; i < entries.count; i++)
        if (preloads_runtime(launch->family, entries.items[i])) {
            free(entries.items[i]);
            entries.items[i] = xstrdup(expressible ? file : launch->family->soname);
            found = true;
        }
    launch->preload = found ? strlist_join(&entries, ":") : NULL;
}

void launch_plan(struct launch *launch, const struct family *family, const struct flavour *flavour,
                 const char *library_path, const char *preload)
{
    *launch = (struct launch){.family = family, .flavour = flavour};
    AUTO_FREE char *directory = family_flavour_directory(family, flavour);
    /* An empty entry would mean the current directory. */
    launch->library_path = library_path && *library_path
                               ? concat(directory, ":", library_path, NULL)
                               : xstrdup(directory);
    plan_preload(launch, preload);
}

void launch_free(struct launch *launch)
{
    free(launch->library_path);
    free(launch->preload);
    *launch = (struct launch){0};
}

/* Whether the loader will run it in secure mode, which takes an actual change of identity. */
static bool changes_identity(const struct dso *program)
{
    const struct stat *status = &program->status;
    bool user = (status->st_mode & S_ISUID) && status->st_uid != getuid();
    bool group =
        (status->st_mode & S_ISGID) && (status->st_mode & S_IXGRP) && status->st_gid != getgid();
    struct statvfs mount;
    return (user || group) && prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1 &&
           statvfs(program->path, &mount) == 0 && !(mount.f_flag & ST_NOSUID);
}

static bool is_another_runtime(const struct launch *launch, const char *file)
{
    AUTO_FREE char *wanted = family_flavour_file(launch->family, launch->flavour);
    AUTO_DSO struct dso dso = {0};
    struct error ignored;
    return !path_same_file(file, wanted) &&
           family_find_stock(launch->family, lbasename(file)) != launch->flavour &&
           dso_open(&dso, file, DSO_MAPPED, &ignored) &&
           evidence_exports(&dso, launch->family->witness);
}

/* Fails if the loader would find another build before it looks in LD_LIBRARY_PATH. */
static bool check_object(const struct launch *launch, const struct loaded *object,
                         struct error *error)
{
    bool by_rpath = object->found_by == FOUND_RPATH;
    if (!(by_rpath || object->found_by == FOUND_PATH) || !object->needed_by ||
        !family_has_name(launch->family, object->dso->soname) ||
        !is_another_runtime(launch, object->dso->path))
        return true;
    return fail(error,
                "%s would load %s, not the flavour %s: %s beats LD_LIBRARY_PATH; relink with "
                "'soflav cc'%s",
                object->needed_by->path, object->path, launch->flavour->name,
                by_rpath ? "a DT_RPATH" : "a path in NEEDED",
                by_rpath ? " or -Wl,--enable-new-dtags" : "");
}

/* A program that loads another family and not this one was almost surely given the wrong layout. */
static bool check_family(struct launch *launch, const char *program, const struct link_map *map,
                         struct error *error)
{
    for (size_t i = 0; i < map->count; i++)
        launch->is_claimed |=
            map->objects[i]->dso && family_has_name(launch->family, map->objects[i]->dso->soname);
    if (launch->is_claimed)
        return true;
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    catalogue_learn(&catalogue, map);
    for (size_t i = 0; i < map->count; i++) {
        struct build build = catalogue_identify(&catalogue, map->objects[i]);
        if (build.kind != BUILD_FLAVOUR)
            continue;
        AUTO_FREE char *layout = text_shell_word(build.family->directory);
        return fail(error,
                    "%s uses %s, not %s, so its flavour would not change; use 'soflav --layout %s "
                    "run'; for a program that opens %s later, name that layout and put 'env' "
                    "before the program",
                    program, build.family->soname, launch->family->soname, layout,
                    launch->family->soname);
    }
    return true;
}

static bool check_search(struct launch *launch, const char *program, struct error *error)
{
    struct loader *loader = loader_new(&(struct loader_environment){
        .library_path = launch->library_path, .preload = launch->preload});
    struct link_map map = {0};
    bool good = true;
    if (loader_start(loader, program, &map, error)) {
        good = check_family(launch, program, &map, error);
        for (size_t i = 0; good && i < map.count; i++)
            good = check_object(launch, map.objects[i], error);
    }
    link_map_free(&map);
    loader_free(loader);
    return good;
}

/* soflav and the wrapper are static, but pass the launch on to what they start. */
static bool is_our_launcher(const char *program)
{
    AUTO_FREE char *self = path_of_self();
    AUTO_FREE char *real = path_resolve(program);
    return (self && path_same_file(self, program)) ||
           (text_equal(lbasename(real), WRAPPER_NAME) && tool_is_wrapper(real));
}

bool launch_check_program(struct launch *launch, const char *program, struct error *error)
{
    AUTO_DSO struct dso dso = {0};
    if (is_our_launcher(program) || !dso_open(&dso, program, DSO_MAPPED, error))
        return true;
    /* The loader itself has no interpreter either, but has a SONAME. */
    if (!dso.interpreter && !dso.soname)
        return fail(error, "%s is a static program, so it loads no flavour; link it dynamically",
                    program);
    if (changes_identity(&dso))
        return fail(error,
                    "%s is set-user-ID or set-group-ID, so the loader ignores a flavour chosen at "
                    "launch; link it with the flavour, or run a plain copy",
                    program);
    if (embedded_runtime(launch->family, &dso))
        return fail(error,
                    "%s has the runtime linked statically, so its flavour is fixed; link it with "
                    "the shared %s (for GHC, with -dynamic)",
                    program, launch->family->soname);
    return check_search(launch, program, error);
}
