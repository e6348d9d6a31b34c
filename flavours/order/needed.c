/* Entries move forward one at a time, busiest first. A move stands only if a replay of the loader
 * shows that nothing else changed, so the list is safe after every step. */
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "elf/init_order.h"
#include "flavours/order.h"
#include "flavours/order/graph.h"
#include "flavours/record.h"

/* What becomes of a node in one scene. Places count from 1; 0 means it is not loaded. */
struct fate {
    size_t loaded, initialised;
    size_t constructed; /* its place among those whose constructors matter */
    bool goes_first;    /* its constructors run ahead of that order */
    size_t asker;       /* the node whose search path finds it */
};

struct ordering {
    struct graph *graph;
    const struct loaded *root;
    size_t count, fixed;  /* of NEEDED entries; the first `fixed` stay */
    struct fate **before; /* for each scene, under the list as it was */
};

static size_t node_of(const struct ordering *ordering, size_t entry)
{
    return ordering->root->needs[entry]->index;
}

static void replay_load(const struct scene *scene, struct link_map *map, struct fate *fates,
                        size_t node, size_t asker)
{
    if (fates[node].loaded)
        return;
    struct loaded *object = &scene->objects[node];
    object->index = map->count;
    map->objects[map->count++] = object;
    fates[node].loaded = map->count;
    fates[node].asker = object->found_by == FOUND_INTERPRETER ? 0 : asker;
}

/* `entries` is a permutation of the NEEDED list's indexes. The caller frees the result. */
static struct fate *replay(const struct ordering *ordering, const struct scene *scene,
                           const size_t *entries)
{
    const struct graph *graph = ordering->graph;
    struct fate *fates = XCNEWVEC(struct fate, graph->node_count);
    AUTO_FREE struct loaded **objects = XNEWVEC(struct loaded *, graph->node_count);
    struct link_map map = {.objects = objects, .group_count = 1};
    for (size_t i = 0; i < ordering->count; i++)
        scene->objects[0].needs[i] = &scene->objects[node_of(ordering, entries[i])];
    replay_load(scene, &map, fates, 0, 0);
    replay_load(scene, &map, fates, scene->preloaded, 0);
    for (size_t node = 0; node < graph->node_count; node++)
        if (scene->objects[node].found_by == FOUND_PRELOAD)
            replay_load(scene, &map, fates, node, 0);
    for (size_t i = 0; i < map.count; i++)
        for (size_t need = 0; need < objects[i]->dso->needed.count; need++)
            if (objects[i]->needs[need])
                replay_load(scene, &map, fates, (size_t)(objects[i]->needs[need] - scene->objects),
                            (size_t)(objects[i] - scene->objects));
    AUTO_FREE size_t *order = init_order(&map);
    for (size_t i = 0, constructed = 0; i < map.count; i++) {
        size_t node = (size_t)(objects[order[i]] - scene->objects);
        fates[node].initialised = i + 1;
        fates[node].constructed = graph->nodes[node].constructs ? ++constructed : 0;
    }
    const struct loaded *first = init_first(&map);
    if (first)
        fates[first - scene->objects].goes_first = true;
    return fates;
}

static bool tie_holds(struct tie tie, const struct fate *before, const struct fate *after)
{
    if (tie.kind == TIE_SYMBOL)
        return (before[tie.first].loaded < before[tie.second].loaded) ==
               (after[tie.first].loaded < after[tie.second].loaded);
    /* The loader relocates in the order in which it initialises. */
    return before[tie.first].initialised > before[tie.second].initialised ||
           after[tie.first].initialised <= after[tie.second].initialised;
}

static bool is_safe(const struct ordering *ordering, const size_t *entries, size_t scene_count)
{
    const struct graph *graph = ordering->graph;
    for (size_t scene = 0; scene < scene_count; scene++) {
        const struct fate *before = ordering->before[scene];
        AUTO_FREE struct fate *after = replay(ordering, &graph->scenes[scene], entries);
        for (size_t node = 0; node < graph->node_count; node++)
            if (before[node].constructed != after[node].constructed ||
                before[node].goes_first != after[node].goes_first ||
                before[node].asker != after[node].asker)
                return false;
        for (size_t i = 0; i < graph->tie_count; i++)
            if (!tie_holds(graph->ties[i], before, after))
                return false;
    }
    return true;
}

/* Marks a node and all that must stay ahead of it for the sake of a symbol. */
static void mark_with_rivals(const struct ordering *ordering, size_t node, bool *marked)
{
    const struct fate *fates = ordering->before[0];
    marked[node] = true;
    for (size_t i = 0; i < ordering->graph->tie_count; i++) {
        struct tie tie = ordering->graph->ties[i];
        size_t other = tie.first == node ? tie.second : tie.first;
        if (tie.kind == TIE_SYMBOL && (tie.first == node || tie.second == node) && !marked[other] &&
            fates[other].loaded < fates[node].loaded)
            mark_with_rivals(ordering, other, marked);
    }
}

/* Moves an entry and its rivals to the end of the first `placed`, and says how many went. */
static size_t promote(const struct ordering *ordering, size_t *entries, size_t placed, size_t entry,
                      size_t scene_count)
{
    AUTO_FREE bool *marked = XCNEWVEC(bool, ordering->graph->node_count);
    mark_with_rivals(ordering, node_of(ordering, entry), marked);
    size_t size = ordering->count * sizeof *entries, next = placed;
    AUTO_FREE size_t *trial = xmemdup(entries, size, size);
    for (size_t i = placed; i < ordering->count; i++)
        if (marked[node_of(ordering, entries[i])])
            trial[next++] = entries[i];
    size_t moved = next - placed;
    for (size_t i = placed; i < ordering->count; i++)
        if (!marked[node_of(ordering, entries[i])])
            trial[next++] = entries[i];
    if (memcmp(entries, trial, size) != 0 && !is_safe(ordering, trial, scene_count))
        return 0;
    memcpy(entries, trial, size);
    return moved;
}

static size_t lookups_of(const struct ordering *ordering, size_t entry)
{
    return ordering->graph->nodes[node_of(ordering, entry)].lookups;
}

static int compare_busiest(const void *left, const void *right, void *ordering)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    size_t of_a = lookups_of(ordering, a), of_b = lookups_of(ordering, b);
    return of_a != of_b ? (of_a < of_b) - (of_a > of_b) : (a > b) - (a < b);
}

static size_t *entries_as_linked(const struct ordering *ordering)
{
    size_t *entries = XNEWVEC(size_t, ordering->count);
    for (size_t i = 0; i < ordering->count; i++)
        entries[i] = i;
    return entries;
}

static size_t *arrange(struct ordering *ordering, size_t scene_count)
{
    size_t *entries = entries_as_linked(ordering);
    AUTO_FREE size_t *busiest = entries_as_linked(ordering);
    size_t placed = ordering->fixed;
    qsort_r(busiest + placed, ordering->count - placed, sizeof *busiest, compare_busiest, ordering);
    for (size_t i = ordering->fixed; i < ordering->count && lookups_of(ordering, busiest[i]); i++)
        placed += promote(ordering, entries, placed, busiest[i], scene_count);
    return entries;
}

/* How many libraries all look-ups together pass over. */
static size_t cost_of(const struct ordering *ordering, const size_t *entries)
{
    size_t cost = 0;
    for (size_t i = 0; i < ordering->count; i++)
        cost += i * lookups_of(ordering, entries[i]);
    return cost;
}

/* Sanitizers and all before them stay, and so do the runtime and its helper at the head. */
static size_t count_fixed(const struct strlist *needed, const struct family *family)
{
    size_t fixed = 0;
    for (size_t i = 0; i < needed->count; i++)
        if (record_precedes_runtime(lbasename(needed->items[i])) ||
            (i == fixed && (text_equal(needed->items[i], family->soname) ||
                            text_equal(needed->items[i], family->needs_threads))))
            fixed = i + 1;
    return fixed;
}

bool order_needed(const struct link_map *map, const struct family *family, struct strlist *needed)
{
    AUTO_GRAPH struct graph graph = {0};
    if (map->is_musl || map->group_count != 1 || !graph_make(&graph, map, family) ||
        !graph_read_symbols(&graph))
        return false;
    const struct strlist *old = &map->objects[0]->dso->needed;
    AUTO_FREE struct fate **before = XNEWVEC(struct fate *, graph.scene_count);
    struct ordering ordering = {&graph, map->objects[0], old->count, count_fixed(old, family),
                                before};
    AUTO_FREE size_t *linked = entries_as_linked(&ordering);
    for (size_t i = 0; i < graph.scene_count; i++)
        before[i] = replay(&ordering, &graph.scenes[i], linked);

    /* Flavours seldom differ in what they load, so one scene usually speaks for all. */
    AUTO_FREE size_t *entries = arrange(&ordering, 1);
    if (!is_safe(&ordering, entries, graph.scene_count)) {
        free(entries);
        entries = arrange(&ordering, graph.scene_count);
    }
    for (size_t i = 0; i < graph.scene_count; i++)
        free(before[i]);
    if (cost_of(&ordering, entries) >= cost_of(&ordering, linked))
        return false;
    for (size_t i = 0; i < old->count; i++)
        strlist_add(needed, old->items[entries[i]]);
    return true;
}
