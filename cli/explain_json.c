/* One line of JSON for a file. The objects are written straight out, as a tree of Jansson values
 * for each would cost more than finding them does. */
#include "cli/cli.h"
#include "cli/explain.h"
#include "cli/findings_print.h"

/* Prints `lead`, which is JSON, and then a string or null. */
static void put_text(const char *lead, const char *text)
{
    fputs(lead, stdout);
    if (!text) {
        fputs("null", stdout);
        return;
    }
    const char *end = text;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (*end) {
        cli_put_json(cli_json_text(text));
        return;
    }
    putchar_unlocked('"');
    fwrite(text, 1, (size_t)(end - text), stdout);
    putchar_unlocked('"');
}

/* The given file as the user spelled it, and any other by its path. */
static const char *path_of(const struct explanation *explanation, const struct loaded *object)
{
    if (!object)
        return NULL;
    return object->index ? object->path : explanation->file;
}

static void put_object(const struct explanation *explanation, const struct loaded *object)
{
    put_text(object->index > 1 ? ", {\"name\": " : "{\"name\": ", object->name);
    put_text(", \"path\": ", object->path);
    put_text(", \"found_by\": ", object->path ? found_by_name(object->found_by) : NULL);
    put_text(", \"needed_by\": ", path_of(explanation, object->needed_by));
    if (object->group)
        printf(", \"dlopen\": %zu, \"unloaded\": %s", object->group,
               explanation->refused[object->group] ? "true" : "false");
    if (!object->path) {
        put_text(", \"problem\": ", object->problem);
        fputs(", \"searched\": [", stdout);
        for (size_t i = 0; i < object->searched.count; i++)
            put_text(i ? ", " : "", object->searched.items[i]);
        putchar(']');
    }
    putchar_unlocked('}');
}

static void put_verdict(const struct explanation *explanation, const struct verdict *verdict)
{
    const struct family *family = verdict->family;
    put_text("{\"soname\": ", family ? family->soname : verdict->runtime->dso->soname);
    put_text(", \"layout\": ", family ? family->directory : NULL);
    put_text(", \"flavour\": ", verdict->flavour);
    put_text(", \"path\": ", path_of(explanation, verdict->runtime));
    put_text(", \"decided_by\": ", decider_name(verdict->decider));
    put_text(", \"chooser\": ", path_of(explanation, verdict->chooser));
    put_text(", \"override\": ", override_name(verdict->override));
    fputs(", \"unmet\": [", stdout);
    for (size_t i = 0; i < verdict->unmet_count; i++) {
        put_text(i ? ", {\"file\": " : "{\"file\": ",
                 path_of(explanation, verdict->unmet[i].object));
        put_text(", \"wanted\": ", verdict->unmet[i].wanted->name);
        putchar('}');
    }
    fputs("]}", stdout);
}

static void put_dlopens(const struct explanation *explanation)
{
    fputs(", \"dlopens\": [", stdout);
    for (size_t i = 0; i < explanation->dlopens->count; i++) {
        put_text(i ? ", {\"name\": " : "{\"name\": ", explanation->dlopens->items[i]);
        put_text(", \"path\": ", explanation->opened[i + 1]->path);
        printf(", \"loads\": %s}", explanation->refused[i + 1] ? "false" : "true");
    }
    putchar(']');
}

static void put_cost(const struct startup_cost *cost)
{
    printf("\"relocations\": %zu, \"lookups\": %zu, \"walked\": %zu, \"answered\": %zu, "
           "\"failed_opens\": %zu",
           cost->relocations, cost->lookups, cost->walked, cost->answered, cost->failed_opens);
}

static void put_startup(const struct explanation *explanation, const struct startup *startup)
{
    fputs(", \"startup\": {", stdout);
    put_cost(&startup->total);
    fputs(", \"objects\": [", stdout);
    for (size_t i = 0; i < startup->count; i++) {
        const struct loaded *object = explanation->map.objects[i];
        put_text(i ? ", {\"name\": " : "{\"name\": ", object->name);
        put_text(", \"path\": ", path_of(explanation, object));
        fputs(", ", stdout);
        put_cost(&startup->objects[i]);
        putchar('}');
    }
    fputs("]}", stdout);
}

void explain_print_json(const struct explanation *explanation, const struct startup *startup)
{
    const struct verdicts *verdicts = &explanation->verdicts;
    put_text("{\"file\": ", explanation->file);
    put_text(", \"flavour\": ", verdicts->count ? verdicts->items[0].flavour : NULL);
    fputs(", \"objects\": [", stdout);
    for (size_t i = 1; i < explanation->map.count; i++)
        put_object(explanation, explanation->map.objects[i]);
    fputs("], \"findings\": ", stdout);
    cli_put_json(findings_json(&explanation->findings));
    fputs(", \"runtimes\": [", stdout);
    for (size_t i = 0; i < verdicts->count; i++) {
        fputs(i ? ", " : "", stdout);
        put_verdict(explanation, &verdicts->items[i]);
    }
    putchar_unlocked(']');
    if (explanation->dlopens->count)
        put_dlopens(explanation);
    if (startup)
        put_startup(explanation, startup);
    fputs("}\n", stdout);
}
