/* The fuser's input: the library liblow.so of a small program. Nothing is ever run. */
#include "tests/fuzz/fuzz.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "layouts/fuse.h"
#include "layouts/helper.h"

/* The fuser compiles the same start-up code each time; here it is compiled once. The names are
 * those that the linker's --wrap gives. */
__typeof__(helper_build_library) build_really __asm__("__real_helper_build_library");
__typeof__(helper_build_library) build_once __asm__("__wrap_helper_build_library");

bool build_once(const struct layout_plan *plan, const struct helper *helper, const char *directory,
                struct error *error)
{
    AUTO_FREE char *path = path_join(directory, helper->name);
    if (access(helper->name, F_OK) == 0)
        return file_copy(helper->name, path, error);
    return build_really(plan, helper, directory, error) && file_copy(path, helper->name, error);
}

static void fuse_world(const struct link_map *map, enum fuse_form form)
{
    AUTO_STRLIST struct strlist candidates = {0};
    for (size_t i = 1; i < map->count; i++) {
        const struct loaded *object = map->objects[i];
        if (object->dso && object->needed_by == map->objects[0] &&
            object->found_by == FOUND_LIBRARY_PATH)
            strlist_add(&candidates, object->dso->path);
    }
    struct fuse_request request = {.maps = map,
                                   .map_count = 1,
                                   .candidates = &candidates,
                                   .runtime = "libtoy.so.1",
                                   .directory = ".",
                                   .runpath = "$ORIGIN",
                                   .compiler = "cc",
                                   .form = form};
    AUTO_FUSE_RESULT struct fuse_result result = {0};
    struct error error;
    if (!fuse(&request, &result, &error) || !result.name)
        return;
    AUTO_DSO struct dso fused = {0};
    assert(dso_open(&fused, result.name, DSO_READ, &error));
    unlink(result.name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input_write("liblow.so", data, size);
    struct loader *loader = loader_new(&(struct loader_environment){.library_path = ".:../world"});
    struct link_map map = {0};
    struct error error;
    assert(loader_start(loader, "../world/app", &map, &error));
    fuse_world(&map, (enum fuse_form)(size % 3));
    link_map_free(&map);
    loader_free(loader);
    return 0;
}
