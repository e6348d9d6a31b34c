/* A Graphviz graph: a solid edge for the request that loaded an object, a dashed one for reuse. */
#include "base/alloc.h"
#include "base/text.h"
#include "cli/explain.h"

/* Text inside a quoted label, where Graphviz reads backslashes and HTML entities. */
static void put_label(const char *text)
{
    AUTO_FREE char *visible = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&visible, &size);
    if (!memory)
        xmalloc_failed(BUFSIZ);
    text_print(memory, text);
    fclose(memory);
    for (size_t i = 0; i < size; i++) {
        if (visible[i] == '"' || visible[i] == '\\')
            putchar('\\');
        putchar(visible[i]);
        if (visible[i] == '&')
            fputs("amp;", stdout);
    }
}

static void put_node(const struct explanation *explanation, const struct loaded *object)
{
    const struct verdict *verdict = explain_verdict_on(explanation, object);
    printf("  n%zu [label=\"", object->index);
    put_label(object->index ? object->name : explanation->file);
    if (verdict && verdict->flavour) {
        fputs("\\nflavour ", stdout);
        put_label(verdict->flavour);
    }
    bool refused = explanation->refused[object->group];
    if (!object->path || refused)
        fputs(object->path ? "\\nunloaded\", color=red" : "\\nnot found\", color=red", stdout);
    else
        fputs(verdict ? "\", style=filled, fillcolor=palegreen" : "\"", stdout);
    fputs("];\n", stdout);
}

static void put_edges(const struct explanation *explanation, const struct loaded *object)
{
    if (object->index)
        printf("  n%zu -> n%zu [label=\"%s%s\"];\n",
               object->needed_by ? object->needed_by->index : 0, object->index,
               explanation->opened[object->group] == object ? "dlopen " : "",
               object->path ? found_by_name(object->found_by) : "");
    for (size_t i = 0; i < object->need_count; i++)
        if (object->needs[i] && object->needs[i]->needed_by != object)
            printf("  n%zu -> n%zu [style=dashed];\n", object->index, object->needs[i]->index);
}

void explain_print_dot(const struct explanation *explanation)
{
    fputs("digraph {\n  rankdir=LR;\n  node [shape=box];\n", stdout);
    for (size_t i = 0; i < explanation->map.count; i++)
        put_node(explanation, explanation->map.objects[i]);
    for (size_t i = 0; i < explanation->map.count; i++)
        put_edges(explanation, explanation->map.objects[i]);
    fputs("}\n", stdout);
}
