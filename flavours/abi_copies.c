#include "flavours/abi_copies.h"

#include "base/alloc.h"
#include "base/path.h"
#include "elf/bindings.h"
#include "flavours/abi.h"

static bool copies_variable(const struct dso *program, const char *runtime)
{
    AUTO_BINDINGS struct bindings bindings = {0};
    const struct mapped *user = bindings_file(&bindings, program);
    struct imports imports = bindings_imports(user);
    bool copies = false;
    for (size_t i = 0; !copies && i < imports.count; i++) {
        struct import import = imports.items[i];
        const struct mapped *provider = import.is_copy ? bindings_path(&bindings, runtime) : NULL;
        size_t index = provider ? bindings_match(provider, user, import, true) : 0;
        copies =
            index && !dso_is_constant(&provider->dso, symbols_at(&provider->symbols, index).value);
    }
    free(imports.items);
    return copies;
}

bool abi_copies_check(const struct family *family, const struct flavour *chosen,
                      const struct dso *program, struct error *error)
{
    AUTO_FREE char *runtime = family_flavour_file(family, chosen);
    if (!copies_variable(program, runtime))
        return true;
    /* A link needs only its own flavour to be installed. */
    AUTO_STRLIST struct strlist files = {0};
    for (size_t i = 0; i < family->flavour_count; i++) {
        AUTO_FREE char *file = family_flavour_file(family, &family->flavours[i]);
        strlist_add(&files, path_exists(file) ? file : runtime);
    }
    AUTO_ABI struct abi abi = {0};
    AUTO_ABI_REPORT struct abi_report report = {0};
    size_t imports;
    if (!abi_open(&abi, family, files.items, error) ||
        !abi_compare_for(&abi, program->path, &report, &imports, error))
        return false;
    for (size_t i = 0; i < report.count; i++)
        if (report.items[i].kind == ABI_SYMBOLIC)
            return fail(error,
                        "%s would read a copy of %s that the runtime never updates (%s); compile "
                        "the code that uses it with -fPIC",
                        program->path, report.items[i].subject, report.items[i].detail);
    return true;
}
