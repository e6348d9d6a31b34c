#include "base/path.h"

#include <libgen.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/strlist.h"
#include "base/text.h"

char *path_join(const char *directory, const char *name)
{
    return concat(directory, text_ends_with(directory, "/") ? "" : "/", name, NULL);
}

char *path_parent(const char *path)
{
    AUTO_FREE char *copy = xstrdup(path);
    return xstrdup(dirname(copy));
}

char *path_resolve(const char *path)
{
    char *real = realpath(path, NULL);
    AUTO_FREE char *parent = path_parent(path);
    if (real || strcmp(parent, path) == 0)
        return real ? real : xstrdup(path);
    AUTO_FREE char *directory = path_resolve(parent);
    AUTO_FREE char *copy = xstrdup(path);
    const char *name = basename(copy);
    if (strcmp(name, "..") == 0)
        return path_parent(directory);
    AUTO_FREE char *joined = path_join(directory, name);
    real = realpath(joined, NULL);
    return real ? real : xstrdup(strcmp(name, ".") == 0 ? directory : joined);
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool path_is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool path_is_within(const char *path, const char *directory)
{
    AUTO_FREE char *inner = path_resolve(path);
    AUTO_FREE char *outer = path_resolve(directory);
    size_t length = strlen(outer);
    return strncmp(inner, outer, length) == 0 && (!inner[length] || inner[length] == '/');
}

char *path_of_self(void)
{
    return realpath((const char *)getauxval(AT_EXECFN), NULL);
}

static bool is_program(const char *path)
{
    return access(path, X_OK) == 0 && !path_is_directory(path);
}

char *path_find_program(const char *name, bool (*reject)(const char *path))
{
    const char *search = getenv("PATH");
    return path_find_program_in(search ? search : "/bin:/usr/bin", name, reject);
}

char *path_find_program_in(const char *search, const char *name, bool (*reject)(const char *path))
{
    if (strchr(name, '/'))
        return is_program(name) && !(reject && reject(name)) ? xstrdup(name) : NULL;
    AUTO_STRLIST struct strlist directories = {0};
    strlist_add_fields(&directories, search, ":");
    for (size_t i = 0; i < directories.count; i++) {
        char *path = path_join(*directories.items[i] ? directories.items[i] : ".", name);
        if (is_program(path) && !(reject && reject(path)))
            return path;
        free(path);
    }
    return NULL;
}

bool path_check_searchable(const char *directory, struct error *error)
{
    static const char *const special[] = {":",    ";",      "\n",        "$ORIGIN",    "${ORIGIN}",
                                          "$LIB", "${LIB}", "$PLATFORM", "${PLATFORM}"};
    for (size_t i = 0; i < COUNT_OF(special); i++)
        if (strstr(directory, special[i]))
            return fail(error,
                        "%s: a library search path cannot hold '%s'; use a directory without it",
                        directory, special[i]);
    return true;
}
