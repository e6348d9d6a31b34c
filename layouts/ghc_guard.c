#include "layouts/ghc_guard.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "flavours/adopted.h"
#include "flavours/record.h"
#include "layouts/helper.h"

EMBED_TEXT(ghc_guard_source, "layouts/helpers/ghc/guard.c");

static char *guard_source(const struct family *family, const char *suffix, const char *fused)
{
    AUTO_STRLIST struct strlist source = {0};
    helper_define(&source, "RUNTIME_SONAME", family->soname);
    helper_define(&source, "RUNTIME_SUFFIX", suffix);
    helper_define(&source, "DEFAULT_FLAVOUR", family_default(family)->name);
    helper_define(&source, "UNCLAIMED_VARIABLE", ADOPTED_UNCLAIMED);
    if (fused)
        helper_define(&source, "FUSED_LIBRARY", fused);
    strlist_add(&source, ghc_guard_source);
    if (family->fallback_block)
        strlist_take(&source, record_block_source(family));
    return strlist_join(&source, "");
}

/* A copy goes beside each flavour, where the loader finds it at the first try. */
bool ghc_guard_write(const struct layout_plan *plan, const char *root, const char *fused,
                     struct error *error)
{
    const struct family *family = plan->family;
    const char *guard = family_get(family, ADOPTED_SECTION, "guard");
    const char *suffix = text_after(guard, GHC_GUARD_PREFIX);
    if (!suffix || lbasename(guard) != guard)
        return fail(error, "'%s' is not the name of a guard; make the layout again", guard);
    AUTO_FREE char *source = guard_source(family, suffix, fused);
    AUTO_FREE char *built = path_join(root, guard);
    bool written =
        file_remove_tree(built, error) &&
        helper_build_library(plan, &(struct helper){.name = guard, .source = source}, root, error);
    for (size_t i = 0; written && i < family->flavour_count; i++) {
        AUTO_FREE char *copy = concat(root, "/", family->flavours[i].name, "/", guard, NULL);
        written = &family->flavours[i] == family_default(family) ||
                  (file_remove_tree(copy, error) && file_copy(built, copy, error));
    }
    return written;
}
