#include "layouts/builds.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "elf/edit.h"
#include "elf/evidence.h"
#include "elf/search_path.h"
#include "elf/symbols.h"
#include "layouts/helper.h"

/* For names that are written into C text or a version script. */
static bool is_identifier(const char *name, const char *also_allowed)
{
    const char *at = name;
    while (isalnum((unsigned char)*at) || *at == '_' || (*at && strchr(also_allowed, *at)))
        at++;
    return at > name && !*at && !isdigit((unsigned char)*name);
}

static bool exports_function(const struct abi_build *build, const char *name)
{
    for (size_t at = 0; (at = symbols_find(&build->symbols, name, at));) {
        struct symbol symbol = symbols_at(&build->symbols, at);
        if ((symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC) && !symbol.hidden_version)
            return true;
    }
    return false;
}

/* The file of the first build that does not export the function, or NULL. */
static const char *find_lacking(const struct abi_build *builds, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (!exports_function(&builds[i], name))
            return builds[i].dso.path;
    return NULL;
}

/* A name that mentions the family is the least likely to be defined by anything else. */
static int rank_witness(const char *name, const struct family *family)
{
    return 2 * (strcasestr(name, family->name) != NULL) + (*name != '_');
}

static bool choose_witness(struct family *family, const struct abi_build *builds,
                           struct error *error)
{
    const char *best = NULL;
    for (size_t i = 1; i < builds->symbols.count; i++) {
        const char *name = symbols_at(&builds->symbols, i).name;
        int lead = best ? rank_witness(name, family) - rank_witness(best, family) : 1;
        if ((lead > 0 || (lead == 0 && strcmp(name, best) < 0)) && is_identifier(name, "") &&
            !text_equal(name, "_init") && !text_equal(name, "_fini") &&
            !find_lacking(builds, family->flavour_count, name))
            best = name;
    }
    family->witness = text_copy(best);
    return best || fail(error,
                        "%s and the other builds export no function in common, so they cannot "
                        "stand in for one another",
                        builds->dso.path);
}

static bool check_signs(struct family *family, const struct abi_build *builds, struct error *error)
{
    if (!family->witness && !choose_witness(family, builds, error))
        return false;
    if (!is_identifier(family->witness, ""))
        return fail(error, "the witness must be a C function's name, not '%s'", family->witness);
    const char *lacking = find_lacking(builds, family->flavour_count, family->witness);
    if (lacking)
        return fail(error, "%s does not export the function %s, as every flavour must", lacking,
                    family->witness);
    const char *text = family_get(family, LAYOUT_FINGERPRINT_SECTION, LAYOUT_FINGERPRINT_KEY);
    for (size_t i = 0; text && i < family->flavour_count; i++)
        if (!*text || !evidence_holds_text(&builds[i].dso, text))
            return fail(error, "%s does not hold the fingerprint '%s', as every flavour must",
                        builds[i].dso.path, text);
    return true;
}

bool builds_check(struct layout_plan *plan, struct abi *abi, struct error *error)
{
    if (plan->family->flavour_count == 0)
        return fail(error, "a layout needs at least one flavour");
    AUTO_STRLIST struct strlist files = {0};
    for (size_t i = 0; i < plan->family->flavour_count; i++)
        strlist_add(&files, plan->builds[i].file);
    if (!abi_open(abi, plan->family, files.items, error) ||
        !check_signs(plan->family, abi->builds, error))
        return false;
    abi_compare(abi, plan->differences);
    return abi_report_check(plan->differences, error);
}

/* The copy lives elsewhere, so $ORIGIN is spelled out as the directory the build came from. */
static bool add_own_search_path(struct strlist *runpath, const struct dso *dso, struct error *error)
{
    const char *own = dso_search_path(dso);
    AUTO_FREE char *parent = path_parent(dso->path);
    AUTO_FREE char *origin = path_resolve(parent);
    if (own && strstr(own, "ORIGIN") && !path_check_searchable(origin, error))
        return false;
    search_path_expand(runpath, own, origin);
    return true;
}

bool builds_copy(const struct layout_plan *plan, size_t index, const char *directory,
                 const char *beside, struct error *error)
{
    const struct layout_build *build = &plan->builds[index];
    AUTO_DSO struct dso dso = {0};
    AUTO_STRLIST struct strlist runpath = {0};
    if (beside)
        strlist_add(&runpath, "$ORIGIN");
    if (!dso_open(&dso, build->file, DSO_READ, error) ||
        !add_own_search_path(&runpath, &dso, error))
        return false;
    for (size_t i = 0; i < build->more_runpath.count; i++) {
        const char *entry = build->more_runpath.items[i];
        if (!text_equal(entry, "$ORIGIN") && !path_check_searchable(entry, error))
            return false;
        strlist_add_unique(&runpath, entry);
    }
    for (size_t i = 0; i < build->more_needed.count; i++)
        strlist_add_unique(&dso.needed, build->more_needed.items[i]);
    if (beside)
        strlist_add_unique(&dso.needed, beside);

    AUTO_FREE char *joined = strlist_join(&runpath, ":");
    AUTO_FREE char *target = path_join(directory, plan->family->soname);
    struct edit edit = {.soname = plan->family->soname,
                        .needed = &dso.needed,
                        .runpath = joined,
                        .no_delete = true,
                        .no_executable_stack = plan->no_executable_stack};
    return edit_copy(build->file, target, &edit, error);
}

bool builds_make_stub(const struct layout_plan *plan, size_t index, const char *directory,
                      struct error *error)
{
    AUTO_DSO struct dso dso = {0};
    AUTO_SYMBOLS struct symbols symbols = {0};
    if (!dso_open(&dso, plan->builds[index].file, DSO_MAPPED, error) ||
        !symbols_read(&symbols, &dso, error))
        return false;
    /* The loader looks for a binary's version nodes in the file of the old name. */
    AUTO_STRLIST struct strlist nodes = {0};
    for (size_t i = 0; i < symbols.versions.count; i++) {
        const struct version_node *node = &symbols.versions.nodes[i];
        if (!node->name || node->file)
            continue;
        if (!is_identifier(node->name, "."))
            return fail(error,
                        "%s: a stub cannot define the symbol version '%s'; give the builds "
                        "one SONAME",
                        dso.path, node->name);
        strlist_add_each(&nodes, node->name, " {};\n", NULL);
    }
    AUTO_FREE char *script = strlist_join(&nodes, "");
    struct helper stub = {.name = plan->family->flavours[index].stock_name,
                          .source = "typedef int nothing;\n",
                          .needed = plan->family->soname,
                          .runpath = "$ORIGIN",
                          .version_script = nodes.count ? script : NULL};
    return helper_build_library(plan, &stub, directory, error);
}
