#include "layouts/ghc_compiler.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "elf/dso.h"
#include "elf/edit.h"
#include "elf/search_path.h"
#include "flavours/adopted.h"

#define COMPILER "libexec/ghc"
/* GHC appends "-prof", "-dyn" or both to the interpreter's name, as the way requires. */
#define INTERPRETER "ghc-iserv"

static const struct flavour *stock_flavour(const struct family *family, const struct dso *program)
{
    const struct flavour *flavour = NULL;
    for (size_t i = 0; !flavour && i < program->needed.count; i++)
        flavour = family_find_stock(family, program->needed.items[i]);
    return flavour;
}

static bool needs_copy(const struct family *family, const char *path)
{
    AUTO_DSO struct dso program = {0};
    struct error ignored;
    return dso_open(&program, path, DSO_READ, &ignored) && stock_flavour(family, &program);
}

static char *stock_interpreter(const struct ghc_install *install, const char *way)
{
    char *path = concat(install->libdir, "/bin/" INTERPRETER, way, NULL);
    if (path_exists(path))
        return path;
    /* From 9.4 the programs are beside LibDir. */
    return reconcat(path, install->libdir, "/../bin/" INTERPRETER, way, NULL);
}

void ghc_compiler_describe(struct family *family, const struct ghc_install *install)
{
    if (!install->binary || !needs_copy(family, install->binary))
        return;
    family_set(family, ADOPTED_SECTION, "compiler", COMPILER);
    /* Left to itself, the copy would look for LibDir from its own path. A later -B overrides. */
    AUTO_STRLIST struct strlist arguments = {0};
    strlist_take(&arguments, concat("-B", install->libdir, NULL));
    for (size_t i = 0; i < install->arguments.count; i++)
        if (!text_equal(install->arguments.items[i], arguments.items[0]))
            strlist_add(&arguments, install->arguments.items[i]);
    adopted_set_list(family, "argument", &arguments);

    AUTO_FREE char *interpreter = stock_interpreter(install, "-dyn");
    if (needs_copy(family, interpreter))
        family_set(family, ADOPTED_SECTION, "interpreter", "libexec/" INTERPRETER);
}

static char *runpath_of_copy(const struct family *family, const struct flavour *flavour,
                             const struct dso *program)
{
    AUTO_STRLIST struct strlist entries = {0};
    strlist_take(&entries, flavour == family_default(family)
                               ? xstrdup("$ORIGIN/..")
                               : path_join("$ORIGIN/..", flavour->name));
    AUTO_FREE char *real = lrealpath(program->path);
    AUTO_FREE char *origin = path_parent(real);
    search_path_expand(&entries, dso_search_path(program), origin);
    return strlist_join(&entries, ":");
}

static bool write_copy(const struct family *family, const char *source, const char *target,
                       struct error *error)
{
    AUTO_DSO struct dso program = {0};
    if (!dso_open(&program, source, DSO_READ, error))
        return false;
    const struct flavour *flavour = stock_flavour(family, &program);
    if (!flavour)
        return file_write_link(target, source, error);

    AUTO_STRLIST struct strlist needed = {0}, renamed = {0};
    for (size_t i = 0; i < program.needed.count; i++) {
        const char *name = program.needed.items[i];
        strlist_add(&needed, text_equal(name, flavour->stock_name) ? family->soname : name);
    }
    strlist_add_each(&renamed, flavour->stock_name, family->soname, NULL);
    AUTO_FREE char *runpath = runpath_of_copy(family, flavour, &program);
    struct edit edit = {.needed = &needed, .renamed = &renamed, .runpath = runpath};
    return edit_copy(source, target, &edit, error);
}

bool ghc_compiler_write(const struct family *family, const struct ghc_install *install,
                        const char *staging, struct error *error)
{
    if (!family_get(family, ADOPTED_SECTION, "compiler"))
        return true;
    AUTO_FREE char *compiler = path_join(staging, COMPILER);
    AUTO_FREE char *directory = path_parent(compiler);
    if (!file_make_directory(directory, error) ||
        !write_copy(family, install->binary, compiler, error))
        return false;
    if (!family_get(family, ADOPTED_SECTION, "interpreter"))
        return true;

    static const char *const ways[] = {"", "-dyn", "-prof", "-prof-dyn"};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        AUTO_FREE char *source = stock_interpreter(install, ways[i]);
        AUTO_FREE char *target = concat(directory, "/" INTERPRETER, ways[i], NULL);
        if (path_exists(source) && !write_copy(family, source, target, error))
            return false;
    }
    return true;
}
