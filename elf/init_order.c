#include "elf/init_order.h"

#include "base/alloc.h"

struct sort {
    bool *visited;
    size_t *order, count;
};

static void visit(struct sort *sort, const struct loaded *object)
{
    if (!object || sort->visited[object->index])
        return;
    sort->visited[object->index] = true;
    for (size_t i = 0; object->dso && i < object->dso->needed.count; i++)
        visit(sort, object->needs[i]);
    sort->order[sort->count++] = object->index;
}

/* Depth first from the last object loaded, dependencies before their users; the given file last. */
size_t *init_order(const struct link_map *map)
{
    struct sort sort = {XCNEWVEC(bool, map->count), XNEWVEC(size_t, map->count), 0};
    sort.visited[0] = true;
    for (size_t i = map->count; i-- > 1;)
        visit(&sort, map->objects[i]);
    sort.order[sort.count] = 0;
    free(sort.visited);
    return sort.order;
}

bool init_asks_first(const struct loaded *object)
{
    return object->dso && (dso_tag(object->dso, DT_FLAGS_1) & DF_1_INITFIRST) &&
           !dso_is_program(object->dso);
}

const struct loaded *init_first(const struct link_map *map)
{
    for (size_t i = map->count; i-- > 0;)
        if (init_asks_first(map->objects[i]))
            return map->objects[i];
    return NULL;
}
