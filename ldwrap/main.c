/* One program under many names in a layout's bin/. The name says which tool it stands in for, and
 * its own real path says which layout it serves. */
#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "flavours/cc.h"
#include "flavours/manifest.h"
#include "flavours/target.h"
#include "ldwrap/ghc.h"
#include "ldwrap/ld.h"

static bool load_own_layout(struct family *family, struct error *error)
{
    AUTO_FREE char *self = path_of_self();
    if (!self)
        return fail_errno(error, "the wrapper cannot find its own file");
    AUTO_FREE char *bin = path_parent(self);
    AUTO_FREE char *layout = path_parent(bin);
    return manifest_load(family, layout, error);
}

static bool run(char **argv, struct ld_result *result, struct error *error)
{
    AUTO_FAMILY struct family family = {0};
    if (!load_own_layout(&family, error))
        return false;
    const char *name = lbasename(argv[0]);
    if (text_equal(name, "cc") || text_equal(name, "c++"))
        return cc_run(&family, name, argv, error);
    AUTO_FREE char *linker = target_linker_name(&family, name);
    if (linker)
        return ld_run(&family, linker, argv, result, error);
    AUTO_FREE char *versioned = concat("ghc-", family.version, NULL);
    return ghc_run(&family, text_equal(name, versioned) ? "ghc" : name, argv, error);
}

int main(int argc, char **argv)
{
    xmalloc_set_program_name("soflav");
    struct ld_result result = {0};
    struct error error;
    if (argc < 1)
        return 2;
    if (!run(argv, &result, &error)) {
        error_print(&error);
        return EXIT_FAILURE;
    }
    if (result.description)
        fputs(result.description, stdout);
    free(result.description);
    process_end_like(result.status);
}
