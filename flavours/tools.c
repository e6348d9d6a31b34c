#include "flavours/tools.h"

#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "flavours/manifest.h"

/* One mark for each wrapper above us. Link-time optimisation really nests them four deep. */
#define DEPTH_VARIABLE "SOFLAV_WRAPPER_DEPTH"
enum {
    DEPTH_LIMIT = 12
};

bool tool_is_wrapper(const char *path)
{
    AUTO_FREE char *real = lrealpath(path);
    AUTO_FREE char *directory = path_parent(real);
    AUTO_FREE char *manifest = path_join(directory, "../" MANIFEST_NAME);
    return path_exists(manifest);
}

/* ccache under a compiler's name runs the next of that name on PATH, which may be the wrapper. */
static bool leads_back(const char *path)
{
    AUTO_FREE char *real = getenv(DEPTH_VARIABLE) ? lrealpath(path) : NULL;
    return (real && text_equal(lbasename(real), "ccache")) || tool_is_wrapper(path);
}

char *tool_find(const char *name, const char *variable, const char *first, struct error *error)
{
    const char *chosen = getenv(variable), *depth = getenv(DEPTH_VARIABLE);
    if (chosen && *chosen)
        name = chosen;
    char *path = path_find_program_in(first, name, leads_back);
    if (!path)
        path = path_find_program(name, leads_back);
    if (!path) {
        error_format(error, 0,
                     "cannot find a program '%s' other than soflav's own wrapper; install it, or "
                     "set %s to its path",
                     name, variable);
        return NULL;
    }
    if (depth && strlen(depth) >= DEPTH_LIMIT) {
        error_format(error, 0, "%s keeps calling soflav's wrapper back; set %s to the real program",
                     path, variable);
        free(path);
        return NULL;
    }
    AUTO_FREE char *deeper = concat("+", depth, NULL);
    setenv(DEPTH_VARIABLE, deeper, 1);
    return path;
}
