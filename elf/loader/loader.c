/* What outlives one link map. */
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "elf/loader/rules.h"

struct loader *loader_new(const struct loader_environment *environment)
{
    struct loader *loader = XCNEW(struct loader);
    loader->library_path = text_copy(environment->library_path);
    loader->preload = text_copy(environment->preload);
    loader->is_superuser = getuid() == 0;
    loader->is_baseline = environment->is_baseline;
    files_init(&loader->files, environment->root);
    return loader;
}

void loader_free(struct loader *loader)
{
    if (!loader)
        return;
    interpreters_free(loader->interpreters);
    files_free(&loader->files);
    free(loader->library_path);
    free(loader->preload);
    free(loader);
}

void loader_set_library_path(struct loader *loader, const char *library_path)
{
    free(loader->library_path);
    loader->library_path = text_copy(library_path);
}

void loader_forget(struct loader *loader, const struct dso *dso)
{
    files_forget(&loader->files, dso);
}

const char *found_by_name(enum found_by found_by)
{
    static const char *const names[] = {
        [FOUND_NOWHERE] = "not found",
        [FOUND_GIVEN] = "given",
        [FOUND_INTERPRETER] = "interpreter",
        [FOUND_PRELOAD] = "LD_PRELOAD",
        [FOUND_PATH] = "path",
        [FOUND_RPATH] = "RPATH",
        [FOUND_LIBRARY_PATH] = "LD_LIBRARY_PATH",
        [FOUND_RUNPATH] = "RUNPATH",
        [FOUND_CACHE] = "ld.so.cache",
        [FOUND_SYSTEM] = "system",
    };
    return names[found_by];
}
