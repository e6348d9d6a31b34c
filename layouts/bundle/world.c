/* What the new files load, according to the model of the loader. */
#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "layouts/bundle/plan.h"

/* Overrides the files' choices with a flavour, which may be NULL. */
static void override(struct loader *loader, const struct bundle *bundle,
                     const struct flavour *flavour, bool finds_outside)
{
    AUTO_STRLIST struct strlist search = {0};
    if (flavour)
        strlist_take(&search, family_flavour_directory(&bundle->layout, flavour));
    if (finds_outside) {
        strlist_add(&search, bundle->lib);
        strlist_add_vector(&search, bundle->outside.items);
    }
    AUTO_FREE char *joined = strlist_join(&search, ":");
    loader_set_library_path(loader, search.count ? joined : NULL);
}

static bool load_roots(struct world *world, const struct bundle *bundle, bool finds_outside,
                       struct error *error)
{
    size_t flavours = bundle->family ? bundle->layout.flavour_count : 1;
    world->loader = loader_new(&(struct loader_environment){.is_baseline = true});
    world->maps = XCNEWVEC(struct link_map, flavours * bundle->root_count);
    for (size_t i = 0; i < flavours; i++) {
        override(world->loader, bundle, bundle->family ? &bundle->layout.flavours[i] : NULL,
                 finds_outside);
        for (size_t root = 0; root < bundle->root_count; root++) {
            AUTO_FREE char *path = member_path(bundle, bundle->members[root]);
            if (!loader_start(world->loader, path, &world->maps[world->count++], error))
                return false;
        }
    }
    return true;
}

bool world_load(struct world *world, const struct bundle *bundle, struct error *error)
{
    return load_roots(world, bundle, true, error);
}

void world_free(struct world *world)
{
    for (size_t i = 0; i < world->count; i++)
        link_map_free(&world->maps[i]);
    free(world->maps);
    loader_free(world->loader);
}

static bool is_inside(const struct bundle *bundle, const struct loaded *object)
{
    return object->path && text_after(object->path, bundle->directory);
}

static bool verify_map(const struct bundle *bundle, const struct link_map *map, struct error *error)
{
    for (size_t i = 1; i < map->count; i++) {
        const struct loaded *object = map->objects[i], *asker = object->needed_by;
        if (is_inside(bundle, object) || !asker || name_is_outside(bundle, object->name) ||
            text_equal(object->name, map->objects[0]->dso->interpreter) ||
            (!object->path && strlist_contains(&asker->dso->auxiliaries, object->name)))
            continue;
        /* What an excluded library needs is the destination's business, unless we have it too. */
        if (!is_inside(bundle, asker) && !members_find(bundle, object->name))
            continue;
        return fail(error, "in the bundle, %s would %s %s; bundle that file too, or --exclude it",
                    lbasename(asker->path), object->path ? "still load" : "not find",
                    object->path ? object->path : object->name);
    }
    return true;
}

static bool verify_alone(struct loader *loader, const struct bundle *bundle, struct error *error)
{
    override(loader, bundle, NULL, false);
    bool sound = true;
    for (size_t i = 0; sound && i < bundle->count; i++) {
        AUTO_FREE char *path = member_path(bundle, bundle->members[i]);
        AUTO_LINK_MAP struct link_map map = {0};
        sound = bundle->members[i]->is_fused ||
                (loader_start(loader, path, &map, error) && verify_map(bundle, &map, error));
    }
    return sound;
}

bool world_verify(const struct bundle *bundle, struct error *error)
{
    AUTO_WORLD struct world world = {0};
    bool sound =
        load_roots(&world, bundle, false, error) && verify_alone(world.loader, bundle, error);
    for (size_t i = 0; sound && i < world.count; i++)
        sound = verify_map(bundle, &world.maps[i], error);
    return sound;
}
