#include "layouts/ghc_family.h"

#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "elf/symbols.h"

#define RUNTIME_PREFIX "libHSrts"

/* A runtime is called libHSrts[-VERSION][_WAYS]-ghcVERSION.so. False for a way that is not in the
 * family, such as a profiled one. */
static bool read_ways(const char *name, const char *suffix, unsigned *traits)
{
    AUTO_FREE char *stem = xstrndup(name, strlen(name) - strlen(suffix));
    const char *ways = strchr(stem, '_');
    *traits = 0;
    return !ways || traits_parse(ways, traits);
}

/* Stock vanilla's name, also where the installation lacks that flavour. */
static char *name_without_ways(const char *name, const char *suffix)
{
    AUTO_FREE char *stem = xstrndup(name, strlen(name) - strlen(suffix));
    stem[strcspn(stem, "_")] = '\0';
    return concat(stem, suffix, NULL);
}

static const char *file_with_traits(const struct strlist *files, const char *suffix,
                                    unsigned wanted)
{
    unsigned traits;
    for (size_t i = 0; i < files->count; i++)
        if (read_ways(lbasename(files->items[i]), suffix, &traits) && traits == wanted)
            return files->items[i];
    return NULL;
}

static bool add_flavours(struct layout_plan *plan, const struct ghc_install *install,
                         struct error *error)
{
    static const char *const names[] = {
#define FLAVOUR(name, tasks, heap, trace) #name,
#include "flavours/table.def"
#undef FLAVOUR
    };
    const struct strlist *directories = &install->packages.runtime_directories;
    AUTO_FREE char *pattern = concat(RUNTIME_PREFIX "*", install->suffix, NULL);
    AUTO_STRLIST struct strlist files = {0};
    for (size_t i = 0; i < directories->count; i++)
        ghc_files_matching(&files, directories->items[i], pattern);

    plan->builds = xcalloc(COUNT_OF(names), sizeof *plan->builds);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        unsigned traits;
        const char *file = traits_parse(names[i], &traits)
                               ? file_with_traits(&files, install->suffix, traits)
                               : NULL;
        if (!file)
            continue;
        plan->builds[plan->family->flavour_count].file = xstrdup(file);
        struct flavour *flavour = family_add_flavour(plan->family, names[i]);
        flavour->stock_name = xstrdup(lbasename(file));
        if (strverscmp(install->version, "9.4") >= 0)
            flavour->traits |= TRAIT_EVENTLOG;
    }
    return plan->family->flavour_count ||
           fail(error,
                "%s has no shared runtime (no %s in %s); use a GHC built with shared "
                "libraries",
                install->program, pattern, directories->items[0]);
}

/* Imports with a version come from the system's libraries, which the runtime names itself. */
static bool add_imports(struct strlist *imports, const char *file, struct error *error)
{
    AUTO_DSO struct dso dso = {0};
    AUTO_SYMBOLS struct symbols symbols = {0};
    if (!dso_open(&dso, file, DSO_MAPPED, error) || !symbols_read(&symbols, &dso, error))
        return false;
    for (size_t i = 1; i < symbols.count; i++) {
        struct symbol symbol = symbols_at(&symbols, i);
        if (!symbol.defined && !symbol.version && symbol.binding == STB_GLOBAL)
            strlist_add_unique(imports, symbol.name);
    }
    return true;
}

static void need_library(struct layout_plan *plan, const struct dso *library)
{
    AUTO_FREE char *directory = path_parent(library->path);
    for (size_t i = 0; i < plan->family->flavour_count; i++) {
        strlist_add(&plan->builds[i].more_needed,
                    library->soname ? library->soname : lbasename(library->path));
        strlist_add_unique(&plan->builds[i].more_runpath, directory);
    }
}

/* Removes from `imports` what the library exports, and says whether there was any. */
static bool take_exported(struct strlist *imports, const struct symbols *symbols)
{
    struct strlist left = {0};
    for (size_t i = 0; i < imports->count; i++)
        if (!symbols_find(symbols, imports->items[i], 0))
            strlist_add(&left, imports->items[i]);
    bool taken = left.count < imports->count;
    strlist_free(imports);
    *imports = left;
    return taken;
}

/* The newest runtimes import no closure: a function of ghc-internal hands them all over. */
static bool is_from_boot_library(const char *symbol)
{
    return text_ends_with(symbol, "_closure") || text_equal(symbol, "init_ghc_hs_iface");
}

/* The runtime uses closures of the boot libraries without naming them, and which libraries those
 * are changes between releases. Unless it names them it cannot be opened, or preloaded, alone. */
static bool add_boot_libraries(struct layout_plan *plan, const struct strlist *libraries,
                               struct strlist *sources, struct error *error)
{
    AUTO_STRLIST struct strlist imports = {0};
    for (size_t i = 0; i < plan->family->flavour_count; i++) {
        if (!add_imports(&imports, plan->builds[i].file, error))
            return false;
        strlist_add(sources, plan->builds[i].file);
    }
    for (size_t i = 0; imports.count && i < libraries->count; i++) {
        AUTO_DSO struct dso dso = {0};
        AUTO_SYMBOLS struct symbols symbols = {0};
        if (!dso_open(&dso, libraries->items[i], DSO_MAPPED, error) ||
            !symbols_read(&symbols, &dso, error))
            return false;
        if (take_exported(&imports, &symbols)) {
            need_library(plan, &dso);
            strlist_add(sources, dso.path);
        }
    }
    for (size_t i = 0; i < imports.count; i++)
        if (is_from_boot_library(imports.items[i]))
            return fail(error,
                        "%s uses %s, which no shared library in the global package database "
                        "has; install GHC's shared boot libraries",
                        plan->builds[0].file, imports.items[i]);
    return true;
}

/* NULL if binaries need the directory for more than the runtime: from 9.4 it has every boot
 * library, and some installations keep a private libffi there. */
static char *directory_of_runtimes_alone(const char *runtime)
{
    AUTO_FREE char *directory = path_parent(runtime);
    AUTO_STRLIST struct strlist libraries = {0};
    ghc_files_matching(&libraries, directory, "*.so*");
    for (size_t i = 0; i < libraries.count; i++)
        if (!text_after(lbasename(libraries.items[i]), RUNTIME_PREFIX))
            return NULL;
    return xstrdup(directory);
}

/* The package may list libffi's or the system's include directory too; those are not copied. */
static void add_headers(struct layout_plan *plan, const struct strlist *directories)
{
    for (size_t i = 0; i < directories->count; i++) {
        AUTO_FREE char *api = path_join(directories->items[i], "HsFFI.h");
        AUTO_FREE char *configuration = path_join(directories->items[i], "ghcautoconf.h");
        if (path_exists(api) || path_exists(configuration))
            strlist_add(&plan->headers, directories->items[i]);
    }
}

bool ghc_family_describe(struct layout_plan *plan, const struct ghc_install *install,
                         const char *default_name, struct strlist *sources, struct error *error)
{
    struct family *family = plan->family;
    if (!add_flavours(plan, install, error))
        return false;
    family->name = xstrdup("HSrts");
    family->witness = xstrdup("hs_init");
    family->version = xstrdup(install->version);
    family->soname = name_without_ways(family->flavours[0].stock_name, install->suffix);
    family->clients = concat("libHS*", install->suffix, NULL);
    family->stock_directory = directory_of_runtimes_alone(plan->builds[0].file);
    add_headers(plan, &install->packages.runtime_includes);

    const struct flavour *chosen =
        family_find(family, default_name ? default_name : "vanilla", error);
    if (!chosen)
        return fail_within(error, "choose one with --default");
    family->default_name = xstrdup(chosen->name);
    return add_boot_libraries(plan, &install->packages.libraries, sources, error);
}
