#include "layouts/ghc.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "base/stage.h"
#include "base/text.h"
#include "elf/evidence.h"
#include "flavours/adopted.h"
#include "flavours/manifest.h"
#include "layouts/ghc_compiler.h"
#include "layouts/ghc_family.h"
#include "layouts/ghc_guard.h"
#include "layouts/libs.h"

/* Cabal looks for these beside the compiler. */
static const char *const tools[] = {"ghc-pkg", "hsc2hs", "haddock",   "hpc",
                                    "hp2ps",   "runghc", "runhaskell"};

static void describe_tools(struct family *family, const struct ghc_install *install)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        AUTO_FREE char *path = ghc_install_tool(install, tools[i]);
        AUTO_FREE char *key = concat("tool.", tools[i], NULL);
        if (path)
            family_set(family, ADOPTED_SECTION, key, path);
    }
}

/* Stack looks along all of PATH for this name before it tries the plain one. It runs the target of
 * a symbolic link, which would lose the name, and then falls back on stock GHC without a word. */
static bool write_versioned_name(const struct family *family, const char *staging,
                                 struct error *error)
{
    AUTO_FREE char *wrapper = path_join(staging, "bin/" WRAPPER_NAME);
    AUTO_FREE char *versioned = concat(staging, "/bin/ghc-", family->version, NULL);
    return file_copy(wrapper, versioned, error);
}

static bool write_tools(const struct family *family, const char *staging, struct error *error)
{
    AUTO_STRLIST struct strlist names = {0};
    strlist_add_each(&names, "ghc", "ghci", NULL);
    for (size_t i = 0; i < family->setting_count; i++) {
        const char *name = text_after(family->settings[i].key, "tool.");
        if (name)
            strlist_add(&names, name);
    }
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *link = concat(staging, "/bin/", names.items[i], NULL);
        if (!file_write_link(link, "soflav-wrapper", error))
            return false;
    }
    return write_versioned_name(family, staging, error);
}

static bool finish(const struct layout_plan *plan, const char *staging, struct error *error)
{
    return ghc_guard_write(plan, staging, NULL, error) &&
           write_tools(plan->family, staging, error) &&
           ghc_compiler_write(plan->family, plan->context, staging, error);
}

static void need_guard(struct layout_build *build, const char *guard)
{
    struct strlist runpath = {0};
    strlist_add(&runpath, "$ORIGIN");
    strlist_add_vector(&runpath, build->more_runpath.items);
    strlist_free(&build->more_runpath);
    build->more_runpath = runpath;
    strlist_add(&build->more_needed, guard);
}

static bool file_holds(const char *path, const char *text)
{
    AUTO_DSO struct dso dso = {0};
    struct error ignored;
    return dso_open(&dso, path, DSO_MAPPED, &ignored) && evidence_holds_text(&dso, text);
}

static void describe_fingerprint(const struct layout_plan *plan)
{
    /* Joined here, so that soflav itself does not hold it. */
    AUTO_FREE char *text = concat("Most RTS options", " are disabled", NULL);
    for (size_t i = 0; i < plan->family->flavour_count; i++)
        if (!file_holds(plan->builds[i].file, text))
            return;
    family_set(plan->family, LAYOUT_FINGERPRINT_SECTION, LAYOUT_FINGERPRINT_KEY, text);
}

static bool describe(struct layout_plan *plan, const struct ghc_install *install,
                     const char *default_name, struct error *error)
{
    struct family *family = plan->family;
    AUTO_STRLIST struct strlist sources = {0}, directories = {0};
    strlist_add(&sources, install->program);
    if (install->binary)
        strlist_add_unique(&sources, install->binary);
    if (!ghc_family_describe(plan, install, default_name, &sources, error))
        return false;
    /* It goes into C source, a glob and the manifest. */
    if (strpbrk(family->soname, "\"\\\n*?["))
        return fail(error, "'%s' is not a name that a GHC runtime has", family->soname);
    AUTO_FREE char *guard = concat(GHC_GUARD_PREFIX, install->suffix, NULL);
    family_set(family, ADOPTED_SECTION, "guard", guard);
    for (size_t i = 0; i < family->flavour_count; i++)
        need_guard(&plan->builds[i], guard);
    describe_fingerprint(plan);
    family->fallback_block = family->stock_directory ? NULL : xstrdup(guard);

    family_set(family, ADOPTED_SECTION, "program", install->program);
    family_set(family, ADOPTED_SECTION, "libdir", install->libdir);
    family_set(family, ADOPTED_SECTION, "database", install->database);
    for (size_t i = 0; i < install->packages.libraries.count; i++) {
        AUTO_FREE char *directory = path_parent(install->packages.libraries.items[i]);
        strlist_add_unique(&directories, directory);
    }
    adopted_set_list(family, "library_directory", &directories);
    ghc_compiler_describe(family, install);
    describe_tools(family, install);
    return adopted_watch(family, &sources, error);
}

/* Binaries that made no choice follow the default, so a refresh must not move it. */
static struct ghc_request request_complete(struct ghc_request request, const struct family *earlier)
{
    const char *program = family_get(earlier, ADOPTED_SECTION, "program");
    if (program && !request.default_name)
        request.default_name = earlier->default_name;
    /* An upgrade may have removed ghc-VERSION. */
    if (!request.program)
        request.program = program && path_exists(program) ? program : "ghc";
    return request;
}

bool ghc_adopt(const struct ghc_request *given, const char *target, struct error *error)
{
    AUTO_FAMILY struct family earlier = {0};
    struct error no_layout;
    stage_recover(target);
    (void)manifest_load(&earlier, target, &no_layout);
    struct ghc_request request = request_complete(*given, &earlier);
    AUTO_FAMILY struct family family = {0};
    struct ghc_install install;
    struct layout_plan plan = {.family = &family,
                               .wrapper = request.wrapper,
                               .compiler = request.compiler,
                               .no_executable_stack = true,
                               .differences = request.differences,
                               .finish = finish,
                               .context = &install};
    bool adopted = ghc_install_read(&install, request.program, error) &&
                   describe(&plan, &install, request.default_name, error) &&
                   layout_write(&plan, target, error);
    for (size_t i = 0; plan.builds && i < family.flavour_count; i++) {
        strlist_free(&plan.builds[i].more_needed);
        strlist_free(&plan.builds[i].more_runpath);
    }
    libs_free(&plan);
    strlist_free(&plan.headers);
    ghc_install_free(&install);
    return adopted;
}
