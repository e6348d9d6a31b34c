/* The reasons why a file cannot be given a flavour. */
#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "elf/relocations.h"
#include "flavours/abi_exports.h"
#include "flavours/adopted.h"
#include "flavours/embedded.h"
#include "layouts/launch.h"
#include "layouts/retarget/subject.h"

struct table {
    struct dso dso;
    struct symbols symbols;
};

#define AUTO_TABLE __attribute__((cleanup(table_close)))

static void table_close(struct table *table)
{
    symbols_free(&table->symbols);
    dso_close(&table->dso);
}

static bool table_open(struct table *table, const char *path, struct error *error)
{
    return dso_open(&table->dso, path, DSO_MAPPED, error) &&
           symbols_read(&table->symbols, &table->dso, error);
}

static bool table_open_flavour(struct table *table, const struct family *family,
                               const struct flavour *flavour, struct error *error)
{
    AUTO_FREE char *file = family_flavour_file(family, flavour);
    return table_open(table, file, error);
}

static bool table_supplies(const struct table *table, const struct symbol *import)
{
    for (size_t at = 0; (at = symbols_find(&table->symbols, import->name, at));)
        if (!import->version ||
            text_equal(import->version, symbols_at(&table->symbols, at).version))
            return true;
    return false;
}

static bool may_import_from_runtime(const struct family *family, const struct symbol *symbol)
{
    return symbol->binding == STB_GLOBAL && abi_may_supply(family, symbol);
}

static bool another_library_supplies(const struct subject *subject, const struct symbol *import)
{
    /* The file itself can supply its dependencies, but not its own copy of a variable. */
    for (size_t i = import->defined ? 1 : 0; i < subject->map.count; i++) {
        const struct loaded *object = subject->map.objects[i];
        AUTO_TABLE struct table table = {0};
        struct error ignored;
        if (object->dso && !needed_is_runtime(subject->family, object->name) &&
            table_open(&table, object->dso->path, &ignored) && table_supplies(&table, import))
            return true;
    }
    return false;
}

static const struct flavour *flavour_supplying(const struct family *family,
                                               const struct table *tables,
                                               const struct symbol *import)
{
    for (size_t i = 0; i < family->flavour_count; i++)
        if (tables[i].dso.path && table_supplies(&tables[i], import))
            return &family->flavours[i];
    return NULL;
}

/* `tables` has one for each flavour, zeroed where that is damaged. */
static bool check_imports_in(const struct subject *subject, const struct table *user,
                             const struct table *tables, struct error *error)
{
    const struct family *family = subject->family;
    struct relocations cursor;
    if (!relocations_begin(&cursor, &user->dso, error))
        return false;
    for (struct relocation relocation; relocations_next(&cursor, &relocation);) {
        struct symbol import = symbols_at(&user->symbols, relocation.symbol);
        /* A copy relocation makes an import look defined. */
        bool is_own = import.defined && import.value != relocation.address;
        if (is_own || !may_import_from_runtime(family, &import) ||
            table_supplies(&tables[subject->flavour - family->flavours], &import))
            continue;
        const struct flavour *other = flavour_supplying(family, tables, &import);
        if (import.version_file || (other && !another_library_supplies(subject, &import)))
            return fail(error, "%s uses %s%s%s, which the flavour %s lacks; %s%s", user->dso.path,
                        import.name, import.version ? "@" : "",
                        import.version ? import.version : "", subject->flavour->name,
                        other ? "choose one that has it, such as " : "rebuild it",
                        other ? other->name : "");
    }
    return true;
}

/* The file's own imports, and those of the libraries that will share its runtime. */
static bool check_imports(const struct subject *subject, struct error *error)
{
    const struct family *family = subject->family;
    struct table *tables = XCNEWVEC(struct table, family->flavour_count);
    for (size_t i = 0; i < family->flavour_count; i++)
        if (!table_open_flavour(&tables[i], family, &family->flavours[i], error))
            table_close(&tables[i]);
    bool good = true;
    for (size_t i = 0; good && i < subject->map.count; i++) {
        const struct dso *dso = subject->map.objects[i]->dso;
        AUTO_TABLE struct table user = {0};
        if (dso && (i == 0 || strlist_contains(&dso->needed, family->soname)))
            good = table_open(&user, dso->path, error) &&
                   check_imports_in(subject, &user, tables, error);
    }
    for (size_t i = 0; i < family->flavour_count; i++)
        table_close(&tables[i]);
    free(tables);
    return good;
}

static bool uses_runtime(const struct subject *subject, const struct table *runtime)
{
    const struct family *family = subject->family;
    for (size_t i = 1; i < subject->map.count; i++) {
        const char *name = subject->map.objects[i]->name;
        if (needed_is_runtime(family, name) ||
            (family->clients && fnmatch(family->clients, lbasename(name), 0) == 0))
            return true;
    }
    AUTO_SYMBOLS struct symbols symbols = {0};
    struct error ignored;
    if (!symbols_read(&symbols, &subject->dso, &ignored))
        return false;
    for (size_t i = 1; i < symbols.count; i++) {
        struct symbol import = symbols_at(&symbols, i);
        if (!import.defined && may_import_from_runtime(family, &import) &&
            table_supplies(runtime, &import) && !another_library_supplies(subject, &import))
            return true;
    }
    return false;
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

static bool is_inside(const char *path, const char *directory)
{
    AUTO_FREE char *real = directory ? path_resolve(directory) : NULL;
    const char *rest = real ? text_after(path, real) : NULL;
    return rest && *rest == '/';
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
    bool adopted = is_inside(path, family_get(family, ADOPTED_SECTION, "libdir"));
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
    AUTO_TABLE struct table runtime = {0};
    if (!check_owner(subject, error) || !check_same_release(subject, error) ||
        !launch_check_flavour(family, subject->flavour, error) ||
        !table_open_flavour(&runtime, family, subject->flavour, error))
        return false;
    const GElf_Ehdr *ours = &subject->dso.header, *theirs = &runtime.dso.header;
    if (ours->e_machine != theirs->e_machine ||
        memcmp(ours->e_ident, theirs->e_ident, EI_VERSION) != 0)
        return fail(error, "it is for another machine than the layout %s; give one with --layout",
                    family->directory);
    if (embedded_runtime(family, &subject->dso))
        return fail(error,
                    "it has the runtime linked statically, so its flavour is fixed; link it with "
                    "the shared %s (for GHC, with -dynamic)",
                    family->soname);
    return uses_runtime(subject, &runtime) ? check_imports(subject, error)
                                           : fail_unused(subject, error);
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
