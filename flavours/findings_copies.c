/* Findings about a file that holds a copy of the runtime: the whole of it, or one variable. */
#include "base/alloc.h"
#include "elf/evidence.h"
#include "flavours/embedded.h"
#include "flavours/findings_rules.h"

/* A copy of a constant is as good as the constant, and every GHC program has some. */
static void find_copied_variables(struct findings *findings, struct bindings *bindings,
                                  const struct loaded *program, const struct loaded *runtime)
{
    const struct mapped *user = bindings_file(bindings, program->dso);
    const struct mapped *provider = bindings_file(bindings, runtime->dso);
    struct imports imports = bindings_imports(user);
    for (size_t i = 0; i < imports.count; i++) {
        struct import import = imports.items[i];
        size_t index = import.is_copy ? bindings_match(provider, user, import, true) : 0;
        struct symbol original = symbols_at(&provider->symbols, index);
        if (!index || (dso_is_constant(&provider->dso, original.value) &&
                       original.size == symbols_at(&user->symbols, import.index).size))
            continue;
        findings_add(
            findings, "copy-relocation", program->path,
            xasprintf("it has a copy relocation for %s of %s: that fixes the variable's "
                      "size for every flavour, and the runtime may use its own instead",
                      original.name, runtime->path),
            xasprintf("compile the code that uses %s with -fPIC, and relink", original.name));
    }
    free(imports.items);
}

/* Only the given file is worth reading through. A library must export the witness and hold the
 * fingerprint, as names alone prove little: the reference BLAS has OpenBLAS's. */
static bool holds_runtime(const struct family *family, const struct loaded *object,
                          const struct mapped *file)
{
    if (object->index == 0)
        return family ? embedded_runtime(family, &file->dso)
                      : evidence_defines(&file->dso, "hs_init");
    if (!family || !symbols_find(&file->symbols, family->witness, 0))
        return false;
    const char *text = family_get(family, LAYOUT_FINGERPRINT_SECTION, LAYOUT_FINGERPRINT_KEY);
    return text && *text && evidence_holds_text(&file->dso, text);
}

static void find_static_runtime(struct findings *findings, struct bindings *bindings,
                                const struct link_map *map, struct catalogue *catalogue,
                                const struct loaded *runtime)
{
    const struct family *family = catalogue_identify(catalogue, runtime).family;
    for (size_t i = 0; i < map->count; i++) {
        const struct loaded *object = map->objects[i];
        if (runtime_is(catalogue, object) ||
            !holds_runtime(family, object, bindings_file(bindings, object->dso)))
            continue;
        findings_add(
            findings, "static-runtime", map->objects[0]->path,
            xasprintf("%s has the runtime linked statically, and %s loads a second one, %s",
                      i ? object->path : "it",
                      (runtime->needed_by ? runtime->needed_by : runtime)->path, runtime->path),
            xasprintf("relink %s with the shared runtime: 'soflav cc ... -l%s', or for "
                      "GHC, -dynamic",
                      object->path, family ? family->name : "HSrts"));
    }
}

void findings_of_copies(struct findings *findings, struct bindings *bindings,
                        const struct link_map *map, struct catalogue *catalogue)
{
    for (size_t i = 1; i < map->count; i++) {
        if (!runtime_is(catalogue, map->objects[i]))
            continue;
        find_static_runtime(findings, bindings, map, catalogue, map->objects[i]);
        if (dso_is_program(map->objects[0]->dso))
            find_copied_variables(findings, bindings, map->objects[0], map->objects[i]);
    }
}
