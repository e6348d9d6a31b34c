#include "base/alloc.h"
#include "base/attributes.h"
#include "base/path.h"
#include "base/stage.h"
#include "elf/edit.h"
#include "flavours/order.h"
#include "flavours/order/search.h"

static bool map_is_complete(const struct link_map *map)
{
    for (size_t i = 0; i < map->count; i++)
        if (!map->objects[i]->dso)
            return false;
    return true;
}

static bool map_has_file(const struct link_map *map, const struct dso *dso)
{
    for (size_t i = 1; i < map->count; i++)
        if (map->objects[i]->dso->status.st_ino == dso->status.st_ino &&
            map->objects[i]->dso->status.st_dev == dso->status.st_dev)
            return true;
    return false;
}

static bool loads_same_files(const struct order_request *request, const char *trial,
                             const struct link_map *before)
{
    AUTO_LINK_MAP struct link_map after = {0};
    struct error ignored;
    bool same = loader_start(request->loader, trial, &after, &ignored) &&
                after.count == before->count && map_is_complete(&after);
    for (size_t i = 1; same && i < before->count; i++)
        same = map_has_file(&after, before->objects[i]->dso);
    return same;
}

static bool order_loaded(const struct order_request *request, const char *path,
                         const struct link_map *map, bool *changed, struct error *error)
{
    if (!map_is_complete(map))
        return true;
    AUTO_STRLIST struct strlist needed = {0};
    AUTO_FREE char *runpath =
        request->keep_runpath ? NULL : search_shorten(map, request->family, request->databases);
    struct edit edit = {.runpath = runpath};
    if (order_needed(map, request->family, &needed))
        edit.needed = &needed;
    if (!edit.needed && !edit.runpath)
        return true;
    AUTO_STAGE struct stage stage = {0};
    if (!stage_begin(&stage, path, error) || !edit_copy(path, stage.path, &edit, error))
        return false;
    AUTO_FREE char *trial = stage_trial(&stage, error);
    if (!trial)
        return false;
    if (!loads_same_files(request, trial, map))
        return true;
    loader_forget(request->loader, map->objects[0]->dso);
    *changed = attributes_copy(stage.target, stage.path, error) && stage_commit(&stage, error);
    return *changed;
}

bool order_file(const struct order_request *request, const char *path, bool *changed,
                struct error *error)
{
    *changed = false;
    AUTO_FREE char *real = path_resolve(path);
    AUTO_LINK_MAP struct link_map map = {0};
    return loader_start(request->loader, real, &map, error) &&
           order_loaded(request, real, &map, changed, error);
}
