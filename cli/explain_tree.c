/* The tree: each object once, under whoever asked for it first. */
#include "base/alloc.h"
#include "base/text.h"
#include "cli/explain.h"

enum {
    INDENT_LIMIT = 64 /* deeper levels line up with this one, so that output stays linear */
};

/* Places in the link map. 0, the root's, stands for none. */
struct node {
    size_t parent, first_child, next_sibling, depth;
};

struct tree {
    const struct explanation *explanation;
    const struct explain_style *style;
    struct node *nodes;
    bool continues[INDENT_LIMIT + 1]; /* by depth: whether more lines follow at that level */
};

static void print_branch(struct tree *tree, size_t depth, bool continues)
{
    depth = depth < INDENT_LIMIT ? depth : INDENT_LIMIT;
    for (size_t level = 1; level < depth; level++)
        fputs(tree->continues[level] ? "│   " : "    ", stdout);
    fputs(continues ? "├── " : "└── ", stdout);
    tree->continues[depth] = continues;
}

static void print_rule(const struct tree *tree, const struct loaded *object)
{
    const struct explanation *explanation = tree->explanation;
    fputs(" [", stdout);
    if (object->group && explanation->opened[object->group] == object)
        explain_paint(tree->style, explanation->refused[object->group] ? COLOUR_FAULT : COLOUR_RULE,
                      explanation->refused[object->group] ? "dlopen refused, " : "dlopen, ");
    explain_paint(tree->style, object->path ? COLOUR_RULE : COLOUR_FAULT,
                  object->path ? found_by_name(object->found_by) : "not found");
    if (object->path_owner && object->path_owner != object->needed_by) {
        explain_paint(tree->style, COLOUR_RULE, " of ");
        explain_paint(tree->style, COLOUR_RULE, lbasename(object->path_owner->name));
    }
    putchar_unlocked(']');
}

static void print_object(const struct tree *tree, const struct loaded *object)
{
    const struct verdict *verdict = explain_verdict_on(tree->explanation, object);
    explain_paint(tree->style, verdict ? COLOUR_RUNTIME : COLOUR_NAME, object->name);
    if (object->path && !text_equal(object->path, object->name)) {
        fputs(" => ", stdout);
        text_print(stdout, object->path);
    }
    print_rule(tree, object);
    if (verdict && verdict->flavour) {
        fputs(" flavour ", stdout);
        explain_paint(tree->style, COLOUR_RUNTIME, verdict->flavour);
    }
    putchar_unlocked('\n');
}

/* The needs that another object asked for first. They come before the object's own children. */
static void print_reused(struct tree *tree, const struct loaded *object)
{
    const struct node *node = &tree->nodes[object->index];
    size_t end = tree->style->all ? object->need_count : 0;
    while (end && (!object->needs[end - 1] || object->needs[end - 1]->needed_by == object))
        end--;
    for (size_t i = 0; i < end; i++) {
        const struct loaded *need = object->needs[i];
        if (!need || need->needed_by == object)
            continue;
        print_branch(tree, node->depth + 1, i + 1 < end || node->first_child);
        const struct strlist *needed = &object->dso->needed;
        text_print(stdout, i < needed->count ? needed->items[i] : need->name);
        explain_paint(tree->style, COLOUR_RULE, need->path ? " [already loaded]" : " [not found]");
        putchar_unlocked('\n');
    }
}

/* The next place in depth-first order, or 0 at the end. */
static size_t node_after(const struct node *nodes, size_t at)
{
    if (nodes[at].first_child)
        return nodes[at].first_child;
    while (at && !nodes[at].next_sibling)
        at = nodes[at].parent;
    return nodes[at].next_sibling;
}

void explain_print_tree(const struct explanation *explanation, const struct explain_style *style)
{
    const struct link_map *map = &explanation->map;
    AUTO_FREE struct node *nodes = XCNEWVEC(struct node, map->count);
    for (size_t i = map->count; i-- > 1;) {
        size_t parent = map->objects[i]->needed_by ? map->objects[i]->needed_by->index : 0;
        nodes[i].parent = parent;
        nodes[i].next_sibling = nodes[parent].first_child;
        nodes[parent].first_child = i;
    }
    struct tree tree = {.explanation = explanation, .style = style, .nodes = nodes};
    explain_paint(style, COLOUR_NAME, explanation->file);
    putchar_unlocked('\n');
    print_reused(&tree, map->objects[0]);
    for (size_t at = 0; (at = node_after(nodes, at));) {
        nodes[at].depth = nodes[nodes[at].parent].depth + 1;
        print_branch(&tree, nodes[at].depth, nodes[at].next_sibling);
        print_object(&tree, map->objects[at]);
        print_reused(&tree, map->objects[at]);
    }
}
