#include "layouts/bundle.h"

#include <ftw.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "base/stage.h"
#include "base/text.h"
#include "flavours/order.h"
#include "layouts/bundle/plan.h"
#include "layouts/inventory.h"

#define MARKER_NAME "bundle.ini"
#define MARKER_START "[soflav bundle]\nformat = "
#define MARKER_TEXT MARKER_START "1\n"

static bool check_marker(const char *target, struct error *error)
{
    AUTO_FREE char *path = path_join(target, MARKER_NAME);
    char text[sizeof MARKER_TEXT] = "";
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (file) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        fclose(file);
    }
    if (!text_after(text, MARKER_START))
        return fail(error, "%s exists and is not a bundle; name a new or empty directory", target);
    return text_equal(text, MARKER_TEXT) ||
           fail(error,
                "%s is a bundle of another format; use a newer soflav, remove it, or name a new "
                "directory",
                target);
}

static bool check_target(const struct bundle *bundle, const char *target, struct error *error)
{
    AUTO_STRLIST struct strlist names = {0};
    bool is_directory = path_is_directory(target);
    if (is_directory && !file_list_directory(target, &names, error))
        return false;
    if (!path_exists(target) || (is_directory && !names.count))
        return true;
    for (size_t i = 0; i < bundle->count; i++) {
        const char *input = bundle->members[i]->source->path;
        if (path_is_within(input, target))
            return check_marker(target, error) &&
                   fail(error, "%s would be lost when %s is replaced; name another directory",
                        input, target);
    }
    return check_marker(target, error);
}

static bool write_members(const struct bundle *bundle, struct error *error)
{
    for (size_t i = 0; i < bundle->count; i++) {
        bundle_progress(bundle, "copying", i, bundle->count);
        if (!write_member(bundle, bundle->members[i], error))
            return false;
    }
    return true;
}

/* One directory answers each name in a bundle, so a new order finds the same files. */
static bool order_roots(const struct bundle *bundle, struct error *error)
{
    AUTO_WORLD struct world world = {0};
    if (!bundle->family || bundle->result->fused.name)
        return true;
    if (!world_load(&world, bundle, error))
        return false;
    for (size_t i = 0; i < bundle->root_count; i++) {
        struct member *root = bundle->members[i];
        struct strlist needed = {0};
        bundle_progress(bundle, "ordering", i, bundle->root_count);
        if (!order_needed(&world.maps[i], &bundle->layout, &needed))
            continue;
        strlist_free(&root->needed);
        root->needed = needed;
        if (!write_member(bundle, root, error))
            return false;
    }
    return true;
}

static int set_mode(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)place;
    return chmod(path, type == FTW_D ? 0755 : 0644);
}

/* The modes depend on neither the umask nor the originals. */
static bool set_modes(const struct bundle *bundle, struct error *error)
{
    enum {
        OPEN_DIRECTORIES = 4
    };
    bool set = nftw(bundle->directory, set_mode, OPEN_DIRECTORIES, FTW_PHYS) == 0;
    for (size_t i = 0; set && i < bundle->root_count; i++) {
        AUTO_FREE char *path = member_path(bundle, bundle->members[i]);
        set = bundle->members[i]->role != ROLE_PROGRAM || chmod(path, 0755) == 0;
    }
    return set || fail_errno(error, "cannot set the modes in %s", bundle->directory);
}

static bool write_tree(struct bundle *bundle, const char *directory, struct error *error)
{
    bundle->directory = directory;
    bundle->lib = path_join(directory, "lib");
    bundle->layout.directory = path_join(bundle->lib, BUNDLE_LAYOUT);
    AUTO_FREE char *bin = path_join(directory, "bin");
    AUTO_FREE char *marker = path_join(directory, MARKER_NAME);
    if (!file_make_directory(bin, error) || !file_make_directory(bundle->lib, error) ||
        !write_layout(bundle, error) || !write_members(bundle, error) ||
        (bundle->request->fuses && !fused_convert(bundle, error)) ||
        !sharing_guard(bundle, error) || !order_roots(bundle, error))
        return false;
    bundle_progress(bundle, "verifying", 0, 0);
    return world_verify(bundle, error) && file_write_text(marker, MARKER_TEXT, error) &&
           inventory_write(directory, error) && set_modes(bundle, error);
}

static void bundle_close(struct bundle *bundle)
{
    for (size_t i = 0; i < bundle->count; i++) {
        const struct member *member = bundle->members[i];
        if (i < bundle->root_count)
            strlist_take(&bundle->result->roots, member_place(bundle, member));
        else if (member->role == ROLE_LIBRARY && !member->is_fused)
            strlist_take(&bundle->result->libraries, member_place(bundle, member));
    }
    for (size_t i = 0; i < bundle->root_count; i++)
        link_map_free(&bundle->maps[i]);
    free(bundle->maps);
    members_free(bundle);
    free(bundle->layout.directory);
    free(bundle->layout.flavours);
    free(bundle->layout.settings);
    catalogue_free(&bundle->catalogue);
    loader_free(bundle->loader);
    strlist_free(&bundle->outside);
    free(bundle->compiler);
    free(bundle->lib);
}

bool bundle_write(const struct bundle_request *request, const char *target,
                  struct bundle_result *result, struct error *error)
{
    *result = (struct bundle_result){0};
    if (!*target)
        return fail(error, "a bundle's directory cannot have an empty name");
    __attribute__((cleanup(bundle_close))) struct bundle bundle = {.request = request,
                                                                   .result = result};
    stage_recover(target);
    AUTO_FREE char *real = path_resolve(target);
    AUTO_STAGE struct stage stage = {0};
    if (!path_check_searchable(real, error) || !roots_read(&bundle, error) ||
        !gather_members(&bundle, error) || !check_target(&bundle, real, error) ||
        !stage_begin(&stage, real, error) || !write_tree(&bundle, stage.path, error))
        return false;
    bundle_progress(&bundle, "writing to disk", 0, 0);
    return check_target(&bundle, real, error) && inventory_commit(&stage, error);
}

void bundle_result_free(struct bundle_result *result)
{
    strlist_free(&result->roots);
    strlist_free(&result->libraries);
    strlist_free(&result->flavours);
    strlist_free(&result->excluded);
    fuse_result_free(&result->fused);
}
