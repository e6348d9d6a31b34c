#include "ldwrap/threads.h"

#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"

/* Spares the search for most of a line's -l options, which name archives or go unused. */
static bool may_be_needed(const struct dso *output, const char *file_name)
{
    size_t stem = strlen(file_name) - 3 * text_ends_with(file_name, ".so");
    for (size_t i = 0; i < output->needed.count; i++)
        if (strncmp(output->needed.items[i], file_name, stem) == 0)
            return true;
    return false;
}

static char *find_library(const struct dso *output, const struct plan *plan, const char *name)
{
    AUTO_FREE char *file = *name == ':' ? xstrdup(name + 1) : concat("lib", name, ".so", NULL);
    if (text_equal(name, "c") || !may_be_needed(output, file))
        return NULL;
    for (char *const *words = plan->arguments.items; *words;) {
        struct argument argument = argument_read(words);
        words += argument.word_count;
        if (argument.kind != ARG_LIBRARY_PATH)
            continue;
        AUTO_FREE char *directory = argument_directory(&argument, plan->sysroot);
        char *path = path_join(directory, file);
        if (path_exists(path))
            return path;
        free(path);
    }
    return NULL;
}

static bool brings_need(const struct dso *output, const char *path, const struct family *family)
{
    AUTO_DSO struct dso dso = {0};
    struct error not_a_library;
    if (text_equal(lbasename(path), family->soname) ||
        !dso_open(&dso, path, DSO_READ, &not_a_library) ||
        !strlist_contains(&dso.needed, family->needs_threads))
        return false;
    return strlist_contains(&output->needed, dso.soname ? dso.soname : lbasename(path)) ||
           strlist_contains(&output->needed, path);
}

bool threads_verify(const struct dso *output, const struct plan *plan, const struct family *family,
                    struct error *error)
{
    if (!family->needs_threads || plan->flavour->traits & TRAIT_THREADED)
        return true;
    for (char *const *words = plan->arguments.items; *words;) {
        struct argument argument = argument_read(words);
        words += argument.word_count;
        AUTO_FREE char *path = NULL;
        if (argument.kind == ARG_LIBRARY)
            path = find_library(output, plan, argument.value);
        else if (argument.kind == ARG_FILE && strstr(lbasename(argument.value), ".so"))
            path = xstrdup(argument.value);
        if (path && brings_need(output, path, family))
            return fail(error,
                        "%s would not start: %s needs a threaded flavour, and %s is not one; "
                        "choose one with -Wl,--flavour=NAME, or GHC's -threaded",
                        plan->output, path, plan->flavour->name);
    }
    return true;
}
