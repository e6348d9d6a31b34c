#include "flavours/order/graph.h"

#include "base/alloc.h"
#include "base/text.h"

static size_t node_named(const struct graph *graph, const char *name)
{
    size_t node = 1;
    while (node < graph->node_count && !text_equal(graph->nodes[node].name, name))
        node++;
    return node;
}

static const char *name_of(const struct loaded *object)
{
    return object->dso->soname ? object->dso->soname : object->name;
}

static bool is_plain(const struct loaded *object)
{
    return object->dso && !object->dso->filters.count && !object->dso->auxiliaries.count;
}

static void add_file(struct graph *graph, size_t node, const struct loaded *object)
{
    if (node == graph->node_count) {
        graph->nodes = array_grow(graph->nodes, node, sizeof *graph->nodes);
        graph->nodes[graph->node_count++] = (struct graph_node){.name = name_of(object)};
    }
    const struct stat *status = &object->dso->status;
    for (size_t i = 0; i < graph->file_count; i++)
        if (graph->files[i].dso->status.st_ino == status->st_ino &&
            graph->files[i].dso->status.st_dev == status->st_dev)
            return;
    graph->files = array_grow(graph->files, graph->file_count, sizeof *graph->files);
    graph->files[graph->file_count++] = (struct graph_file){node, object->dso};
}

static bool add_flavour(struct graph *graph, const struct family *family,
                        const struct flavour *flavour)
{
    AUTO_FREE char *file = family_flavour_file(family, flavour);
    struct link_map *map = &graph->flavours[graph->flavour_count];
    struct error ignored;
    if (!loader_start(graph->loader, file, map, &ignored))
        return false;
    graph->flavour_count++;
    for (size_t i = 0; i < map->count; i++) {
        if (!is_plain(map->objects[i]))
            return false;
        add_file(graph, node_named(graph, name_of(map->objects[i])), map->objects[i]);
    }
    return true;
}

/* A flavour's objects have indexes of their own, so they are matched with nodes by name. */
static void scene_put(const struct graph *graph, struct scene *scene, const struct loaded *object,
                      bool by_name)
{
    struct loaded *copy =
        &scene->objects[by_name ? node_named(graph, name_of(object)) : object->index];
    free(copy->needs);
    *copy = (struct loaded){.dso = object->dso, .found_by = object->found_by};
    copy->needs = XNEWVEC(const struct loaded *, object->dso->needed.count);
    for (size_t i = 0; i < object->dso->needed.count; i++) {
        const struct loaded *need = object->needs[i];
        copy->needs[i] = !need     ? NULL
                         : by_name ? &scene->objects[node_named(graph, name_of(need))]
                                   : &scene->objects[need->index];
    }
}

static void add_scene(struct graph *graph, const struct link_map *map,
                      const struct link_map *flavour, size_t preloaded)
{
    struct scene *scene = &graph->scenes[graph->scene_count++];
    *scene = (struct scene){XCNEWVEC(struct loaded, graph->node_count), preloaded};
    for (size_t i = 0; i < map->count; i++)
        scene_put(graph, scene, map->objects[i], false);
    for (size_t i = 0; flavour && i < flavour->count; i++)
        scene_put(graph, scene, flavour->objects[i], true);
}

bool graph_make(struct graph *graph, const struct link_map *map, const struct family *family)
{
    if (map->count > GRAPH_NODE_LIMIT)
        return false;
    for (size_t i = 0; i < map->count; i++) {
        if (!is_plain(map->objects[i]))
            return false;
        add_file(graph, i, map->objects[i]);
    }
    size_t runtime = node_named(graph, family->soname);
    size_t flavour_count = runtime < map->count ? family->flavour_count : 0;
    graph->loader = loader_new(&(struct loader_environment){0});
    graph->flavours = XCNEWVEC(struct link_map, flavour_count);
    for (size_t i = 0; i < flavour_count; i++)
        if (!add_flavour(graph, family, &family->flavours[i]))
            return false;
    graph->scenes = XNEWVEC(struct scene, 1 + 2 * flavour_count);
    add_scene(graph, map, NULL, 0);
    for (size_t i = 0; i < flavour_count; i++) {
        add_scene(graph, map, &graph->flavours[i], 0);
        add_scene(graph, map, &graph->flavours[i], runtime);
    }
    return true;
}

void graph_free(struct graph *graph)
{
    for (size_t i = 0; i < graph->scene_count; i++) {
        for (size_t node = 0; node < graph->node_count; node++)
            free(graph->scenes[i].objects[node].needs);
        free(graph->scenes[i].objects);
    }
    for (size_t i = 0; i < graph->flavour_count; i++)
        link_map_free(&graph->flavours[i]);
    if (graph->loader)
        loader_free(graph->loader);
    free(graph->flavours);
    free(graph->scenes);
    free(graph->nodes);
    free(graph->files);
    free(graph->ties);
}
