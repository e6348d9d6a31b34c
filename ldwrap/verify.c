#include "ldwrap/verify.h"

#include "base/alloc.h"
#include "base/text.h"
#include "flavours/abi_copies.h"
#include "flavours/abi_partial.h"
#include "ldwrap/threads.h"

static bool verify_needed(const struct dso *output, const struct plan *plan,
                          const struct family *family, struct error *error)
{
    if (!strlist_contains(&output->needed, family->soname))
        return fail(error, "it has no NEEDED entry for %s", family->soname);
    if (plan->needs_threads && !strlist_contains(&output->needed, family->needs_threads))
        return fail(error, "it has no NEEDED entry for %s", family->needs_threads);
    for (size_t i = 0; i < output->needed.count; i++)
        if (family_find_stock(family, output->needed.items[i]))
            return fail(error, "it also needs %s, a second runtime", output->needed.items[i]);
    return true;
}

static bool verify_search_path(const struct dso *output, const struct plan *plan,
                               const struct family *family, struct error *error)
{
    if (!output->runpath)
        return fail(error, output->rpath ? "it has DT_RPATH, which no override can beat"
                                         : "it has no RUNPATH");
    AUTO_FREE char *entry = family_runpath_entry(family, plan->flavour);
    const char *rest = text_after(output->runpath, entry);
    return (rest && (!*rest || *rest == ':')) ||
           fail(error, "its RUNPATH is '%s', which does not start with %s", output->runpath, entry);
}

bool verify_output(struct dso *output, const struct plan *plan, const struct family *family,
                   struct error *error)
{
    if (!dso_open(output, plan->output, DSO_READ, error) ||
        !verify_needed(output, plan, family, error) ||
        !verify_search_path(output, plan, family, error))
        return fail_within(error, "%s does not record flavour %s", plan->output,
                           plan->flavour->name);
    /* The linker has already held a program's own imports against its flavour. The closures that
     * a Haskell program copies are writable, but never written. */
    if (plan->role == ROLE_EXECUTABLE)
        return threads_verify(output, plan, family, error) &&
               (plan->from_ghc || abi_copies_check(family, plan->flavour, output, error));
    return abi_partial_check(family, plan->output,
                             plan->role == ROLE_FOREIGN_LIBRARY ? plan->flavour : NULL, error);
}
