/* A package's library is libHSUNIT-ghcVERSION.so, and a database describes it in UNIT.conf. */
#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "flavours/adopted.h"
#include "flavours/order/search.h"

/* The deepest is dist-newstyle/build/PLATFORM/GHC/PACKAGE/l/LIBRARY/noopt/build/LIBRARY. */
enum {
    DATABASE_DISTANCE = 9
};

/* ${pkgroot} is the directory that holds the database. */
static bool words_name(const char *text, const char *database, const char *directory)
{
    char **words = buildargv(text);
    bool named = false;
    for (char **word = words; !named && *word; word++) {
        if (text_ends_with(*word, ","))
            (*word)[strlen(*word) - 1] = '\0';
        const char *rest = text_after(*word, "${pkgroot}");
        AUTO_FREE char *root = path_parent(database);
        AUTO_FREE char *path = rest ? concat(root, rest, NULL) : xstrdup(*word);
        named = *path == '/' && path_same_file(path, directory);
    }
    freeargv(words);
    return named;
}

static bool database_names(const char *database, const char *unit, const char *directory)
{
    AUTO_FREE char *path = xasprintf("%s/%s.conf", database, unit);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    AUTO_FREE char *line = NULL;
    size_t size = 0;
    bool named = false, in_field = false;
    while (!named && getline(&line, &size, file) > 0) {
        const char *value = line;
        if (*line != ' ' && *line != '\t') {
            value = text_after(line, "dynamic-library-dirs:");
            value = value ? value : text_after(line, "library-dirs:");
            in_field = value != NULL;
        }
        named = in_field && words_name(value, database, directory);
    }
    fclose(file);
    return named;
}

static void add_nearby_databases(struct strlist *databases, const struct family *family,
                                 const char *directory)
{
    AUTO_FREE char *above = xstrdup(directory);
    char *slash;
    for (int i = 0; i < DATABASE_DISTANCE && (slash = strrchr(above, '/')); i++) {
        *slash = '\0';
        strlist_take(databases, concat(above, "/package.db", NULL));
        strlist_take(databases, concat(above, "/package.conf.d", NULL));
        strlist_take(databases, concat(above, "/packagedb/ghc-", family->version, NULL));
    }
}

bool search_is_package_directory(const struct family *family, const char *databases,
                                 const char *directory, const char *name)
{
    const char *global = family_get(family, ADOPTED_SECTION, "database");
    if (!global || fnmatch("libHS*-ghc*.so", name, 0) != 0)
        return false;
    AUTO_STRLIST struct strlist adopted = {0}, candidates = {0};
    adopted_get_list(family, "library_directory", &adopted);
    if (strlist_contains(&adopted, directory))
        return true;
    const char *start = text_after(name, "libHS");
    AUTO_FREE char *unit = xstrndup(start, (size_t)(strrchr(name, '-') - start));
    strlist_add(&candidates, global);
    strlist_add_words(&candidates, databases, ":");
    add_nearby_databases(&candidates, family, directory);
    for (size_t i = 0; i < candidates.count; i++)
        if (database_names(candidates.items[i], unit, directory))
            return true;
    return false;
}
