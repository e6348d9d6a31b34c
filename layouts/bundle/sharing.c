/* A runtime that needs some of its own clients, as GHC's needs `base`, is bound to one copy of
 * them, and code that brings another copy cannot share it. Copies under the same names are loaded
 * once, so only fusing makes a second.
 *
 * Each such bundle has a marker library, always under one SONAME, so a process holds the first.
 * Its one symbol stands for the bundle's copy. Foreign libraries need a checker, which holds a data
 * reference to that symbol; the loader's error names the symbol, which says why. A fused bundle's
 * marker comes with its runtime. A plain one's comes with the checker, so any unfused runtime will
 * do.
 *
 * Libraries from outside any bundle have no checker. GHC's guard stops those, and costs a fused
 * program no further file. */
#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "elf/symbols.h"
#include "flavours/adopted.h"
#include "layouts/bundle/plan.h"
#include "layouts/ghc_guard.h"
#include "layouts/helper.h"

static bool runtime_needs_clients(const struct bundle *bundle, bool *is_fused)
{
    const char *fused = bundle->result->fused.name;
    bool needs = false;
    for (size_t i = bundle->root_count; i < bundle->count; i++) {
        const struct member *member = bundle->members[i];
        for (size_t j = 0; member->role == ROLE_RUNTIME && j < member->needed.count; j++) {
            *is_fused |= text_equal(member->needed.items[j], fused);
            needs |= name_is_client(bundle, member->needed.items[j]);
        }
    }
    return needs || *is_fused;
}

static bool build(const struct bundle *bundle, const struct helper *helper, struct error *error)
{
    /* Files that come from a fused bundle have brought theirs. */
    return members_find(bundle, helper->name) ||
           helper_build_library(&(struct layout_plan){.compiler = bundle->compiler}, helper,
                                bundle->lib, error);
}

static bool add_needed(struct bundle *bundle, enum role role, const char *name, struct error *error)
{
    for (size_t i = 0; i < bundle->count; i++) {
        struct member *member = bundle->members[i];
        if (member->role != role || !member->flavour)
            continue;
        strlist_add_unique(&member->needed, name);
        if (!write_member(bundle, member, error))
            return false;
    }
    return true;
}

/* A library that the runtime needed until it was fused, or NULL. Any Haskell code loads it. */
static const char *fused_under_runtime(const struct bundle *bundle)
{
    for (size_t i = bundle->root_count; i < bundle->count; i++) {
        const struct member *member = bundle->members[i];
        for (size_t j = 0; member->role == ROLE_RUNTIME && j < member->renamed.count; j += 2)
            if (text_equal(member->renamed.items[j + 1], bundle->result->fused.name))
                return member->renamed.items[j];
    }
    return NULL;
}

static bool arm_ghc_guard(struct bundle *bundle, struct error *error)
{
    const char *fused = fused_under_runtime(bundle);
    struct layout_plan plan = {.family = &bundle->layout, .compiler = bundle->compiler};
    return !fused || !family_get(&bundle->layout, ADOPTED_SECTION, "guard") ||
           ghc_guard_write(&plan, bundle->layout.directory, fused, error);
}

bool sharing_guard(struct bundle *bundle, struct error *error)
{
    if (!arm_ghc_guard(bundle, error))
        return false;
    bool has_foreign = false, is_fused = false;
    for (size_t i = 0; i < bundle->root_count; i++)
        has_foreign |= bundle->members[i]->role == ROLE_FOREIGN && bundle->members[i]->flavour;
    if (!has_foreign || !runtime_needs_clients(bundle, &is_fused))
        return true;

    const char *soname = bundle->family->soname;
    AUTO_FREE char *copy = is_fused ? xasprintf("%08x", symbols_hash(bundle->result->fused.name))
                                    : xstrdup(CHECKER_PLAIN);
    AUTO_FREE char *symbol =
        is_fused ? concat("this_fused_bundle_cannot_share_the_runtime_that_is_already_loaded_",
                          copy, NULL)
                 : xstrdup("this_bundle_cannot_share_the_runtime_of_a_fused_bundle");
    AUTO_FREE char *marker = concat(HELPER_PREFIX "bundle-", soname, NULL);
    AUTO_FREE char *checker = concat(CHECKER_PREFIX, copy, "-", soname, NULL);
    AUTO_FREE char *definition = xasprintf("const char %s = 1;\n", symbol);
    AUTO_FREE char *reference = xasprintf(
        "extern const char %s;\nconst char *const soflav_needs_%s = &%s;\n", symbol, copy, symbol);
    struct helper checks = {.name = checker,
                            .source = reference,
                            .needed = is_fused ? soname : marker,
                            .runpath = is_fused ? "$ORIGIN/" BUNDLE_LAYOUT : "$ORIGIN"};
    return build(bundle, &(struct helper){.name = marker, .source = definition}, error) &&
           build(bundle, &checks, error) && add_needed(bundle, ROLE_FOREIGN, checker, error) &&
           (!is_fused || add_needed(bundle, ROLE_RUNTIME, marker, error));
}
