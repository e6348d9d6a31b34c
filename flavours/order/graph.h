/* What the ordering knows of a binary's libraries, in all flavours at once. A node is a library;
 * it stands for several files where each flavour has its own. A graph borrows from the link map it
 * was made from, and owns the rest until graph_free. */
#ifndef SOFLAV_FLAVOURS_ORDER_GRAPH_H
#define SOFLAV_FLAVOURS_ORDER_GRAPH_H

#include "elf/loader.h"
#include "flavours/family.h"

/* Ties take a byte for each pair of nodes. */
enum {
    GRAPH_NODE_LIMIT = 2048
};

struct graph_node {
    const char *name;
    size_t lookups;  /* how many imports it answers */
    bool constructs; /* its constructors or destructors could tell when they run */
};

struct graph_file {
    size_t node;
    const struct dso *dso;
};

enum tie_kind {
    TIE_SYMBOL = 1,  /* both define one name, so they keep their order in the scope */
    TIE_RESOLVER = 2 /* the second calls an IFUNC resolver of the first while it is relocated */
};

struct tie {
    size_t first, second;
    enum tie_kind kind;
};

/* One way to start the binary: a flavour, found by searching or preloaded. */
struct scene {
    struct loaded *objects; /* by node; no dso where the scene lacks the node */
    size_t preloaded;       /* a node, or 0 */
};

struct graph {
    struct graph_node *nodes; /* the link map's objects come first, under their indexes */
    struct graph_file *files;
    struct scene *scenes; /* the first is the link map itself */
    struct tie *ties;
    size_t node_count, file_count, scene_count, tie_count;

    struct loader *loader;
    struct link_map *flavours;
    size_t flavour_count;
};

#define AUTO_GRAPH __attribute__((cleanup(graph_free)))

/* Fills in the nodes, files and scenes. False if a library is missing or is a filter. */
bool graph_make(struct graph *graph, const struct link_map *map, const struct family *family);
/* Fills in the ties and the nodes' figures. False if a file cannot be read. */
bool graph_read_symbols(struct graph *graph);
void graph_free(struct graph *graph);

#endif
