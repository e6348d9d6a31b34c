#include "layouts/launch.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "elf/evidence.h"
#include "elf/search_path.h"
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

static bool names_runtime(const struct family *family, const char *name)
{
    return name && (text_equal(name, family->soname) || family_find_stock(family, name));
}

/* A bare name is searched for, and so finds the chosen flavour anyway. */
static bool preloads_runtime(const struct family *family, const char *entry)
{
    AUTO_DSO struct dso dso = {0};
    struct error ignored;
    return strchr(entry, '/') && dso_open(&dso, entry, DSO_READ, &ignored) &&
           names_runtime(family, dso.soname);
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
    launch->preloaded = found && expressible;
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

bool launch_contains_runtime(const struct family *family, const struct dso *program)
{
    /* A program that needs the shared runtime may well interpose one of its functions. */
    for (size_t i = 0; i < program->needed.count; i++)
        if (names_runtime(family, program->needed.items[i]))
            return false;
    if (evidence_defines(program, family->witness))
        return true;
    const char *text = family_get(family, LAYOUT_FINGERPRINT_SECTION, LAYOUT_FINGERPRINT_KEY);
    return text && *text && evidence_holds_text(program, text);
}

/* The objects found so far, in the loader's breadth-first order. */
struct walk {
    const struct launch *launch;
    struct strlist names;  /* every NEEDED name met */
    struct strlist files;  /* the program, then each library found */
    struct strlist rpaths; /* for each file, the DT_RPATHs of the objects that led to it */
    bool settled;          /* the runtime is found, or nothing more can be proved */
};

/* The file that a search path supplies, or NULL. */
static char *search(struct walk *walk, const char *path, const char *origin, const char *name)
{
    AUTO_STRLIST struct strlist directories = {0};
    search_path_expand(&directories, path, origin);
    for (size_t i = 0; i < directories.count && !walk->settled; i++) {
        const char *directory = directories.items[i];
        struct error ignored;
        char *file = path_join(*directory ? directory : ".", name);
        if (path_exists(file))
            return file;
        free(file);
        walk->settled = !path_check_searchable(directory, &ignored); /* $LIB, for example */
    }
    return NULL;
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

/* Follows one object's NEEDED entries. Libraries in the system's directories are not followed. */
static bool walk_object(struct walk *walk, size_t index, struct error *error)
{
    const struct family *family = walk->launch->family;
    AUTO_DSO struct dso dso = {0};
    if (!dso_open(&dso, walk->files.items[index], DSO_READ, error))
        return true;
    AUTO_FREE char *origin = path_parent(dso.path);
    AUTO_STRLIST struct strlist chain = {0};
    search_path_expand(&chain, dso.runpath ? NULL : dso.rpath, origin);
    strlist_add_fields(&chain, walk->rpaths.items[index], ":");
    AUTO_FREE char *rpath = strlist_join(&chain, ":");

    for (size_t i = 0; i < dso.needed.count && !walk->settled; i++) {
        const char *name = dso.needed.items[i];
        if (strlist_contains(&walk->names, name))
            continue;
        strlist_add(&walk->names, name);
        bool by_path = strchr(name, '/') != NULL;
        char *file = by_path ? xstrdup(name) : search(walk, dso.runpath ? "" : rpath, origin, name);
        if (file && names_runtime(family, name) && is_another_runtime(walk->launch, file)) {
            error_format(error, 0,
                         "%s would load %s, not the flavour %s: a DT_RPATH beats LD_LIBRARY_PATH; "
                         "relink with 'soflav cc' or -Wl,--enable-new-dtags",
                         dso.path, file, walk->launch->flavour->name);
            free(file);
            return false;
        }
        file = file ? file : search(walk, walk->launch->library_path, origin, name);
        file = file ? file : search(walk, dso.runpath, origin, name);
        walk->settled |= text_equal(name, family->soname);
        if (file) {
            strlist_take(&walk->files, file);
            strlist_add(&walk->rpaths, rpath);
        }
    }
    return true;
}

static bool check_rpath(const struct launch *launch, const char *program, struct error *error)
{
    enum {
        WALK_LIMIT = 1024 /* NEEDED names; past this, the program is launched unjudged */
    };
    struct walk walk = {.launch = launch, .settled = launch->preloaded};
    /* $ORIGIN follows a link to a program, though not one to a library. */
    strlist_take(&walk.files, path_resolve(program));
    strlist_add(&walk.rpaths, "");
    bool good = true;
    for (size_t i = 0; good && !walk.settled && i < walk.files.count; i++) {
        good = walk_object(&walk, i, error);
        walk.settled |= walk.names.count > WALK_LIMIT;
    }
    strlist_free(&walk.names);
    strlist_free(&walk.files);
    strlist_free(&walk.rpaths);
    return good;
}

bool launch_check_program(const struct launch *launch, const char *program, struct error *error)
{
    /* soflav is static and holds fingerprints, but passes the launch on to what it starts. */
    AUTO_FREE char *self = path_of_self();
    AUTO_DSO struct dso dso = {0};
    if ((self && path_same_file(self, program)) || !dso_open(&dso, program, DSO_MAPPED, error))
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
    if (launch_contains_runtime(launch->family, &dso))
        return fail(error,
                    "%s has the runtime linked statically, so its flavour is fixed; link it with "
                    "the shared %s (for GHC, with -dynamic)",
                    program, launch->family->soname);
    return check_rpath(launch, program, error);
}
