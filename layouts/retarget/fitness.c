/* The reasons why a file cannot be given a flavour. */
#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "flavours/adopted.h"
#include "flavours/embedded.h"
#include "layouts/launch.h"
#include "layouts/retarget/subject.h"

static bool uses_runtime(const struct subject *subject)
{
    const struct family *family = subject->family;
    for (size_t i = 1; i < subject->map.count; i++) {
        const char *name = subject->map.objects[i]->name;
        if (needed_is_runtime(family, name) ||
            (family->clients && fnmatch(family->clients, lbasename(name), 0) == 0))
            return true;
    }
    return imports_use_runtime(subject);
}

static bool fail_unused(const struct subject *subject, struct error *error)
{
    const struct family *family = subject->family;
    for (size_t i = 1; i < subject->map.count; i++)
        if (!subject->map.objects[i]->path)
            return fail(error,
                        "it does not use %s itself, and its dependency %s is not found; set "
                        "LD_LIBRARY_PATH to find that, or give another layout with --layout",
                        family->soname, subject->map.objects[i]->name);
    return fail(error,
                "it does not use %s, the runtime of %s; if it uses another, give that one's "
                "layout with --layout (for GHC, 'soflav adopt ghc DIR' makes one)",
                family->soname, family->directory);
}

static const struct family *layout_around(struct catalogue *catalogue, const char *path)
{
    AUTO_FREE char *directory = xstrdup(path);
    for (char *slash; (slash = strrchr(directory, '/'));) {
        *slash = '\0';
        const struct family *family = runpath_layout(catalogue, directory);
        if (family)
            return family;
    }
    return NULL;
}

static bool check_owner(const struct subject *subject, struct error *error)
{
    const struct family *family = subject->family;
    const char *path = subject->dso.path;
    const struct family *around = layout_around(subject->catalogue, path);
    if (around)
        return fail(error, "it is part of the layout %s; retarget the files that use the layout",
                    around->directory);
    AUTO_STRLIST struct strlist directories = {0};
    adopted_get_list(family, "library_directory", &directories);
    const char *libdir = family_get(family, ADOPTED_SECTION, "libdir");
    bool adopted = libdir && path_is_within(path, libdir);
    for (size_t i = 0; i < directories.count; i++)
        adopted |= path_same_file(subject->origin, directories.items[i]);
    if (adopted)
        return fail(error, "it belongs to the adopted GHC, which is never changed; retarget the "
                           "files that use it, or a copy");
    if (subject->dso.soname && needed_is_runtime(family, subject->dso.soname))
        return fail(error, "it is a build of the runtime; retarget the files that use it");
    return true;
}

/* Releases of GHC export much the same symbols, so only the libraries' names tell them apart. */
static bool check_same_release(const struct subject *subject, struct error *error)
{
    const struct family *family = subject->family;
    for (size_t i = 0; family->clients && i < subject->dso.needed.count; i++) {
        const char *name = lbasename(subject->dso.needed.items[i]);
        if (fnmatch("libHS*-ghc[0-9]*.so", name, 0) == 0 && fnmatch(family->clients, name, 0) != 0)
            return fail(error,
                        "it needs %s, from another GHC than the %s of %s; adopt that GHC, and "
                        "give its layout with --layout",
                        name, family->version, family->directory);
    }
    return true;
}

bool fitness_check_file(const struct subject *subject, struct error *error)
{
    const struct family *family = subject->family;
    AUTO_FREE char *file = family_flavour_file(family, subject->flavour);
    AUTO_DSO struct dso runtime = {0};
    if (!check_owner(subject, error) || !check_same_release(subject, error) ||
        !launch_check_flavour(family, subject->flavour, error) ||
        !dso_open(&runtime, file, DSO_READ, error))
        return false;
    if (!dso_same_machine(&subject->dso, &runtime))
        return fail(error, "it is for another machine than the layout %s; give one with --layout",
                    family->directory);
    if (embedded_runtime(family, &subject->dso))
        return fail(error,
                    "it has the runtime linked statically, so its flavour is fixed; link it with "
                    "the shared %s (for GHC, with -dynamic)",
                    family->soname);
    return uses_runtime(subject) ? imports_check(subject, error) : fail_unused(subject, error);
}

bool fitness_check_dependencies(const struct subject *subject, struct error *error)
{
    const struct family *family = subject->family;
    bool threaded = subject->flavour->traits & TRAIT_THREADED;
    for (size_t i = 1; i < subject->map.count; i++) {
        const struct loaded *object = subject->map.objects[i];
        for (size_t j = 0; object->dso && j < object->dso->needed.count; j++) {
            const char *name = object->dso->needed.items[j];
            if (needed_is_runtime(family, name) && !text_equal(name, family->soname))
                return fail(error,
                            "its dependency %s needs %s, which would be a second runtime; "
                            "retarget that library too",
                            object->path, name);
            if (!threaded && text_equal(name, family->needs_threads))
                return fail(error,
                            "its dependency %s needs threads, which the flavour %s lacks; choose "
                            "a threaded one, or retarget that library too",
                            object->path, subject->flavour->name);
        }
    }
    return true;
}
