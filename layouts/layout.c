#include "layouts/layout.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "base/stage.h"
#include "base/text.h"
#include "elf/loader.h"
#include "flavours/abi_partial.h"
#include "flavours/cc.h"
#include "flavours/manifest.h"
#include "flavours/record.h"
#include "flavours/target.h"
#include "layouts/builds.h"
#include "layouts/cross.h"
#include "layouts/helper.h"
#include "layouts/inventory.h"
#include "layouts/pkgconfig.h"
#include "layouts/threads.h"

#define BLOCK_PREFIX "libsoflav-layout-"

static bool is_layout(const char *directory)
{
    AUTO_FAMILY struct family family = {0};
    struct error ignored;
    AUTO_FREE char *manifest = path_join(directory, MANIFEST_NAME);
    AUTO_FREE char *wrapper = path_join(directory, "bin/" WRAPPER_NAME);
    /* One whose manifest is damaged can be made again. */
    return manifest_load(&family, directory, &ignored) ||
           (path_exists(manifest) && path_exists(wrapper));
}

static bool check_outside(const char *input, const char *target, struct error *error)
{
    return !path_is_within(input, target) ||
           fail(error, "%s would be lost when %s is replaced; keep it outside the layout", input,
                target);
}

static bool check_target(const struct layout_plan *plan, const char *target, struct error *error)
{
    if (!path_exists(target))
        return true;
    AUTO_STRLIST struct strlist names = {0};
    if (path_is_directory(target) && !file_list_directory(target, &names, error))
        return false;
    if (!manifest_check_not_newer(target, error))
        return false;
    if (!path_is_directory(target) || (names.count && !is_layout(target)))
        return fail(error, "%s exists and is not a layout; name a new or empty directory", target);
    for (size_t i = 0; i < plan->family->flavour_count; i++) {
        const struct layout_build *build = &plan->builds[i];
        if (!check_outside(build->file, target, error) ||
            (build->archive && !check_outside(build->archive, target, error)))
            return false;
    }
    for (size_t i = 0; i < plan->headers.count; i++)
        if (!check_outside(plan->headers.items[i], target, error))
            return false;
    return true;
}

/* Gives `directory` a helper library, from the directory where it was built. */
static bool copy_helper(const char *name, const char *from, const char *directory,
                        struct error *error)
{
    AUTO_FREE char *source = path_join(from, name);
    AUTO_FREE char *target = path_join(directory, name);
    return file_copy(source, target, error);
}

/* A binary that needs an old name gets an empty library that needs the shared one. A link under
 * the old name would load a second runtime beside a preloaded one. */
static bool build_stubs(const struct layout_plan *plan, const char *directory,
                        struct strlist *names, struct error *error)
{
    const struct family *family = plan->family;
    for (size_t i = 0; i < family->flavour_count; i++) {
        const char *name = family->flavours[i].stock_name;
        if (!name || text_equal(name, family->soname) || strlist_contains(names, name))
            continue;
        if (!builds_make_stub(plan, i, directory, error))
            return false;
        strlist_add(names, name);
    }
    return true;
}

char *layout_archive_file(const struct family *family, const struct flavour *flavour)
{
    AUTO_FREE char *directory = family_flavour_directory(family, flavour);
    return concat(directory, "/lib", family->name, "-", flavour->name, "-static.a", NULL);
}

/* Whether the system's own directories have a library with the family's SONAME. */
static bool system_has_build(const struct layout_plan *plan)
{
    struct loader *loader = loader_new(&(struct loader_environment){0});
    struct link_map map = {0};
    struct error ignored;
    bool found = loader_start(loader, plan->builds[0].file, &map, &ignored) &&
                 loader_finds_alone(loader, &map, map.objects[0], plan->family->soname);
    link_map_free(&map);
    loader_free(loader);
    return found;
}

/* A tiny library joins the stubs, unless the adopter brings a block of its own. */
static bool build_fallback_block(const struct layout_plan *plan, const char *helpers,
                                 struct strlist *stubs, struct error *error)
{
    struct helper block = {.name = plan->family->fallback_block};
    if (!block.name || !text_after(block.name, BLOCK_PREFIX))
        return true;
    AUTO_FREE char *source = record_block_source(plan->family);
    block.source = source;
    strlist_add(stubs, block.name);
    return helper_build_library(plan, &block, helpers, error);
}

static bool write_flavours(const struct layout_plan *plan, const struct threads *threads,
                           const struct stage *stage, struct error *error)
{
    AUTO_FREE char *helpers = path_join(stage->holder, "helpers");
    AUTO_STRLIST struct strlist stubs = {0};
    bool written = build_stubs(plan, helpers, &stubs, error) &&
                   build_fallback_block(plan, helpers, &stubs, error) &&
                   (!threads->marker_library || threads_build(plan, threads, helpers, error));

    struct family staged = *plan->family;
    staged.directory = stage->path;
    for (size_t i = 0; written && i < staged.flavour_count; i++) {
        const struct flavour *flavour = &staged.flavours[i];
        AUTO_FREE char *directory = family_flavour_directory(&staged, flavour);
        const char *marker = flavour->traits & TRAIT_THREADED ? threads->marker_library : NULL;
        const char *archive = plan->builds[i].archive;
        AUTO_FREE char *archive_copy = layout_archive_file(&staged, flavour);
        written = file_make_directory(directory, error) &&
                  (!archive || file_copy(archive, archive_copy, error)) &&
                  builds_copy(plan, i, directory, marker, error) &&
                  (!marker || (copy_helper(marker, helpers, directory, error) &&
                               copy_helper(threads->needs_library, helpers, directory, error)));
        for (size_t stub = 0; written && stub < stubs.count; stub++)
            written = copy_helper(stubs.items[stub], helpers, directory, error);
    }
    return written;
}

/* What -lNAME finds. The SONAME, or a stub, may have the name already. */
static bool write_link_name(const struct family *family, const char *root, struct error *error)
{
    AUTO_FREE char *link = concat(root, "/lib", family->name, ".so", NULL);
    return path_exists(link) || file_write_link(link, family->soname, error);
}

static bool write_wrapper(const struct layout_plan *plan, const char *root, struct error *error)
{
    static const char *const names[] = {"cc",      "c++",    "ld",     "ld.bfd",
                                        "ld.gold", "ld.lld", "ld.mold"};
    AUTO_FREE char *bin = path_join(root, "bin");
    AUTO_FREE char *wrapper = path_join(bin, WRAPPER_NAME);
    const char *triple = family_get(plan->family, TARGET_SECTION, "triple");
    AUTO_FREE char *header = path_join(root, CC_CCACHE_HEADER);
    bool written = file_make_directory(bin, error) && file_copy(plan->wrapper, wrapper, error) &&
                   file_write_text(header, CC_CCACHE_TEXT, error);
    for (size_t i = 0; written && i < COUNT_OF(names); i++) {
        AUTO_FREE char *link = path_join(bin, names[i]);
        written = file_write_link(link, WRAPPER_NAME, error);
        /* clang looks for the prefixed name first, and a cross build may run it directly. */
        if (written && triple && text_after(names[i], "ld")) {
            AUTO_FREE char *prefixed = concat(bin, "/", triple, "-", names[i], NULL);
            written = file_write_link(prefixed, WRAPPER_NAME, error);
        }
    }
    return written;
}

static bool write_headers(const struct layout_plan *plan, const char *root, struct error *error)
{
    AUTO_FREE char *include = path_join(root, "include");
    bool written = file_make_directory(include, error);
    for (size_t i = 0; written && i < plan->headers.count; i++) {
        const char *source = plan->headers.items[i];
        AUTO_FREE char *real = path_resolve(source);
        AUTO_FREE char *prefix = path_join(real, "");
        if (text_after(root, prefix))
            return fail(error,
                        "the layout would be inside %s, which is copied into it; name the "
                        "headers themselves",
                        source);
        AUTO_FREE char *file = path_join(include, lbasename(source));
        written = file_copy_tree(source, path_is_directory(source) ? include : file, error);
    }
    return written;
}

static bool write_tree(const struct layout_plan *plan, const struct threads *threads,
                       const char *manifest, const struct stage *stage, struct error *error)
{
    const char *root = stage->path;
    AUTO_FREE char *manifest_path = path_join(root, MANIFEST_NAME);
    return write_flavours(plan, threads, stage, error) &&
           write_link_name(plan->family, root, error) && write_wrapper(plan, root, error) &&
           write_headers(plan, root, error) && pkgconfig_write(plan, threads, root, error) &&
           file_write_text(manifest_path, manifest, error) &&
           (!plan->finish || plan->finish(plan, root, error));
}

bool layout_write(struct layout_plan *plan, const char *target, struct error *error)
{
    if (!*target)
        return fail(error, "a layout's directory cannot have an empty name");
    struct family *family = plan->family;
    stage_recover(target);
    AUTO_FREE char *real_target = path_resolve(target);
    if (!family->directory)
        family->directory = xstrdup(real_target);
    AUTO_THREADS struct threads threads = threads_of_family(family);
    free(family->needs_threads);
    family->needs_threads = text_copy(threads.needs_library);
    AUTO_ABI struct abi abi = {0};
    if (!path_check_searchable(family->directory, error) || !pkgconfig_check(family, error) ||
        !check_target(plan, real_target, error) || !builds_check(plan, &abi, error) ||
        !cross_record(plan, real_target, error))
        return false;

    if (!family->fallback_block && !family->stock_directory && system_has_build(plan))
        family->fallback_block = concat(BLOCK_PREFIX, family->name, ".so", NULL);

    /* This also checks the names, before any becomes a path. */
    AUTO_FREE char *manifest = manifest_text(family, error);
    AUTO_STAGE struct stage stage = {0};
    return manifest && stage_begin(&stage, real_target, error) &&
           write_tree(plan, &threads, manifest, &stage, error) &&
           abi_partial_write(&abi, stage.path, error) && inventory_write(stage.path, error) &&
           check_target(plan, real_target, error) && inventory_commit(&stage, error);
}
