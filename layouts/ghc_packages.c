#include "layouts/ghc_packages.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

static char *put_utf8(char *out, unsigned long code)
{
    static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    /* GHC keeps a byte that its locale cannot decode as a lone surrogate. */
    bool raw_byte = code >= 0xdc80 && code <= 0xdcff;
    int more = raw_byte ? 0 : (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(leads[more] | code >> (6 * more));
    while (more-- > 0)
        *out++ = (char)(0x80 | (code >> (6 * more) & 0x3f));
    return out;
}

char *ghc_string_read(const char **cursor)
{
    const char *in = *cursor + 1, *end = in;
    while (*end && *end != '"')
        end += *end == '\\' && end[1] ? 2 : 1;
    char *text = xmalloc((size_t)(end - in) + 1), *out = text;
    while (in < end) {
        if (*in != '\\' || in + 1 == end) {
            *out++ = *in++;
        } else if (isdigit((unsigned char)in[1])) {
            char *after;
            out = put_utf8(out, strtoul(in + 1, &after, 10));
            in = after;
        } else {
            if (in[1] != '&')
                *out++ = (char)(in[1] == 'n' ? '\n' : in[1] == 't' ? '\t' : in[1]);
            in += 2;
        }
    }
    *out = '\0';
    *cursor = end + (*end == '"');
    return text;
}

void ghc_files_matching(struct strlist *files, const char *directory, const char *pattern)
{
    AUTO_STRLIST struct strlist names = {0};
    struct error ignored;
    if (!file_list_directory(directory, &names, &ignored))
        return;
    for (size_t i = 0; i < names.count; i++)
        if (fnmatch(pattern, names.items[i], FNM_PERIOD) == 0)
            strlist_take(files, path_join(directory, names.items[i]));
}

struct package {
    struct strlist name, libraries, directories, dynamic_directories, includes;
};

/* What a path in a package description may start with. */
struct roots {
    const char *pkgroot, *topdir;
};

static struct strlist *field_of_line(struct package *package, const char *line)
{
    if (text_after(line, "name:"))
        return &package->name;
    if (text_after(line, "hs-libraries:"))
        return &package->libraries;
    if (text_after(line, "library-dirs:"))
        return &package->directories;
    if (text_after(line, "dynamic-library-dirs:"))
        return &package->dynamic_directories;
    return text_after(line, "include-dirs:") ? &package->includes : NULL;
}

static void add_tokens(struct strlist *field, const char *text, const struct roots *roots)
{
    static const char separators[] = " \t\r\n,";
    while (*(text += strspn(text, separators))) {
        bool quoted = *text == '"';
        AUTO_FREE char *token =
            quoted ? ghc_string_read(&text) : xstrndup(text, strcspn(text, separators));
        if (!quoted)
            text += strlen(token);
        const char *in_pkgroot = text_after(token, "${pkgroot}");
        const char *in_topdir = text_after(token, "$topdir");
        if (in_pkgroot)
            strlist_take(field, concat(roots->pkgroot, in_pkgroot, NULL));
        else if (in_topdir)
            strlist_take(field, concat(roots->topdir, in_topdir, NULL));
        else
            strlist_add(field, token);
    }
}

static bool package_read(struct package *package, const char *path, const struct roots *roots,
                         struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return fail_errno(error, "cannot read %s", path);
    AUTO_FREE char *line = NULL;
    size_t size = 0;
    struct strlist *field = NULL;
    while (getline(&line, &size, file) > 0) {
        bool continues = isspace((unsigned char)*line);
        if (!continues)
            field = field_of_line(package, line);
        if (field)
            add_tokens(field, continues ? line : strchr(line, ':') + 1, roots);
    }
    fclose(file);
    return true;
}

static void package_record(struct ghc_packages *packages, const struct package *package,
                           const char *suffix)
{
    const struct strlist *directories =
        package->dynamic_directories.count ? &package->dynamic_directories : &package->directories;
    bool runtime = strlist_contains(&package->name, "rts");
    if (runtime)
        strlist_add_vector(&packages->runtime_includes, package->includes.items);
    for (size_t i = 0; i < directories->count; i++) {
        AUTO_FREE char *directory = lrealpath(directories->items[i]);
        if (runtime)
            strlist_add_unique(&packages->runtime_directories, directory);
        for (size_t j = 0; !runtime && j < package->libraries.count; j++) {
            AUTO_FREE char *file =
                concat(directory, "/lib", package->libraries.items[j], suffix, NULL);
            if (path_exists(file))
                strlist_add(&packages->libraries, file);
        }
    }
}

bool ghc_packages_read(struct ghc_packages *packages, const char *database, const char *libdir,
                       const char *suffix, struct error *error)
{
    AUTO_FREE char *pkgroot = path_parent(database);
    AUTO_STRLIST struct strlist files = {0};
    ghc_files_matching(&files, database, "*.conf");
    bool read = true;
    for (size_t i = 0; read && i < files.count; i++) {
        struct package package = {0};
        read = package_read(&package, files.items[i], &(struct roots){pkgroot, libdir}, error);
        /* In such a fork of GHC, no one file is a whole runtime. */
        if (strlist_contains(&package.name, "z-rts-z-threaded-nodebug"))
            read = fail(error,
                        "%s: this GHC splits its runtime into sub-libraries, which cannot be "
                        "adopted; use a GHC that has one file for each way",
                        files.items[i]);
        package_record(packages, &package, suffix);
        strlist_free(&package.name);
        strlist_free(&package.libraries);
        strlist_free(&package.directories);
        strlist_free(&package.dynamic_directories);
        strlist_free(&package.includes);
    }
    return read && (packages->runtime_directories.count ||
                    fail(error,
                         "the package database %s does not say where the package rts is; "
                         "is this GHC installed whole?",
                         database));
}

void ghc_packages_free(struct ghc_packages *packages)
{
    strlist_free(&packages->runtime_directories);
    strlist_free(&packages->runtime_includes);
    strlist_free(&packages->libraries);
}
