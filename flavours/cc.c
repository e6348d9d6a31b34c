#include "flavours/cc.h"

#include <stdint.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "flavours/target.h"
#include "flavours/tools.h"

/* clang runs a linker that is named by its path directly, past -B. */
static const char *linker_named_by(const char *word)
{
    const char *path = text_after(word, "--ld-path=");
    if (!path && text_after(word, "-fuse-ld=/"))
        path = text_after(word, "-fuse-ld=");
    return path && !tool_is_wrapper(path) ? path : NULL;
}

/* CPATH is searched after the user's -I, and unlike an option is never "unused" to clang. */
static void add_include_directory(const struct family *family)
{
    const char *before = getenv("CPATH");
    AUTO_FREE char *search = before && *before
                                 ? xasprintf("%s:%s/include", before, family->directory)
                                 : path_join(family->directory, "include");
    setenv("CPATH", search, 1);
}

/* ccache knows a compiler by its file, which is ours, but also hashes what the preprocessor prints.
 * So that names the real compiler, in line markers. As they name no file, ccache cannot take its
 * direct mode, in which we would not be run at all. It sets CCACHE_DISABLE for what it runs. */
static void identify_to_ccache(struct strlist *command, const struct family *family)
{
    if (!getenv("CCACHE_DISABLE") || getenv("CCACHE_COMPILERCHECK") ||
        !strlist_contains(command, "-E"))
        return;
    AUTO_FREE char *header = path_join(family->directory, CC_CCACHE_HEADER);
    struct stat file;
    if (!path_exists(header) || stat(command->items[0], &file) != 0)
        return;
    strlist_take(command, xasprintf("-DSOFLAV_COMPILER=\"compiler %jd %jd\"",
                                    (intmax_t)file.st_size, (intmax_t)file.st_mtime));
    strlist_add_each(command, "-include", header, NULL);
}

bool cc_run(const struct family *family, const char *called_as, char **argv, struct error *error)
{
    const char *variable = text_equal(called_as, "cc") ? "SOFLAV_CC" : "SOFLAV_CXX";
    const char *chosen = getenv(variable);
    AUTO_STRLIST struct strlist own = {0};
    if (!chosen || !*chosen)
        target_add_compiler(&own, family, called_as);
    char *compiler = tool_find(own.count ? own.items[0] : called_as, variable, NULL, error);
    if (!compiler)
        return false;
    AUTO_STRLIST struct strlist command = {0};
    strlist_take(&command, compiler);
    if (own.count)
        strlist_add_vector(&command, own.items + 1);
    /* The first -B wins. */
    strlist_take(&command, concat("-B", family->directory, "/bin/", NULL));
    add_include_directory(family);
    for (char **word = argv + 1; *word; word++) {
        const char *linker = linker_named_by(*word);
        if (linker)
            setenv("SOFLAV_LD", linker, 1);
        else
            strlist_add(&command, *word);
    }
    identify_to_ccache(&command, family);
    return process_replace(command.items, error);
}
