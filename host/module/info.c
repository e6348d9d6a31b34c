#include "base/alloc.h"
#include "base/text.h"
#include "host/module/commands.h"
#include "host/module/items.h"

static const char *const groups[] = {"provides", "requires", "has"};
enum group {
    PROVIDES,
    REQUIRES,
    HAS
};

static const struct kind {
    hsrts_kind kind;
    enum group group;
    const char *label;
    const char *detail_key; /* what the detail is, or NULL */
} kinds[] = {
    {HSRTS_KIND_FEATURE, PROVIDES, "feature", "version"},
    {HSRTS_KIND_PRIMITIVE, PROVIDES, "primitive", "type"},
    {HSRTS_KIND_EXPORT, PROVIDES, "table", "slots"},
    {HSRTS_KIND_REQUIRE, REQUIRES, "feature", "version"},
    {HSRTS_KIND_PIN, REQUIRES, "build", "pinned"},
    {HSRTS_KIND_IMPORT, REQUIRES, "table", "slots"},
    {HSRTS_KIND_USE, REQUIRES, "primitive", "type"},
    {HSRTS_KIND_LIBRARY, REQUIRES, "library", NULL},
    {HSRTS_KIND_NEEDS, REQUIRES, "flavour", NULL},
    {HSRTS_KIND_STUB, REQUIRES, "runtime", "type"},
    {HSRTS_KIND_INIT, HAS, "init", NULL},
    {HSRTS_KIND_FINI, HAS, "fini", NULL},
    {HSRTS_KIND_ROOT, HAS, "root", NULL},
    {HSRTS_KIND_RELOADABLE, HAS, "reloadable", NULL},
};

typedef void item_action(const struct kind *kind, const hsrts_item *item, void *context);

/* Every call of a runtime function has a record, and several files may require one thing. */
static bool is_new(json_t *seen, const hsrts_item *item)
{
    AUTO_FREE char *key = xasprintf("%d\n%s\n%s", item->kind, item->name, item->detail);
    return !json_object_get(seen, key) && !json_object_set_new_nocheck(seen, key, json_null());
}

static void visit_group(const struct items *items, enum group group, item_action *action,
                        void *context)
{
    json_t *seen = json_object();
    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
        for (const hsrts_item *item = items->at; item < items->at + items->count; item++)
            if (kind->group == group && item->kind == kind->kind && is_new(seen, item))
                action(kind, item, context);
    json_decref(seen);
}

static void print_field(const char *before, const char *text, const char *after)
{
    if (!*text)
        return;
    fputs(before, stdout);
    text_print(stdout, text);
    fputs(after, stdout);
}

static void print_doc(const char *indent, const char *doc)
{
    AUTO_STRLIST struct strlist lines = {0};
    strlist_add_fields(&lines, doc, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        print_field(indent, lines.items[i], "");
        putchar('\n');
    }
}

/* The context is the group's heading, until it has been printed. */
static void print_item(const struct kind *kind, const hsrts_item *item, void *context)
{
    const char **heading = context;
    print_field("\n", *heading, ":\n");
    *heading = "";
    printf("  %s", kind->label);
    print_field(" ", item->name, "");
    print_field(": ", item->detail, "");
    print_field(" [", item->digest, "]");
    putchar('\n');
    print_doc("      ", item->doc);
}

static void print_text(const struct items *items)
{
    print_field("module ", items->at->name, "");
    print_field(" ", items->at->detail, "");
    printf(" [%s]\n", items->at->digest);
    print_doc("  ", items->at->doc);
    for (enum group group = PROVIDES; group <= HAS; group++) {
        const char *heading = groups[group];
        visit_group(items, group, print_item, &heading);
    }
}

static json_t *item_json(const char *label, const char *detail_key, const hsrts_item *item)
{
    json_t *value = json_pack("{ss so}", "kind", label, "name", cli_json_text(item->name));
    if (detail_key)
        json_object_set_new(value, detail_key, cli_json_text(item->detail));
    json_object_set_new(value, "digest", cli_json_text(*item->digest ? item->digest : NULL));
    json_object_set_new(value, "doc", cli_json_text(item->doc));
    return value;
}

static void append_item(const struct kind *kind, const hsrts_item *item, void *array)
{
    json_array_append_new(array, item_json(kind->label, kind->detail_key, item));
}

static void print_json(const struct items *items)
{
    json_t *module = item_json("module", "version", items->at);
    for (enum group group = PROVIDES; group <= HAS; group++) {
        json_t *array = json_array();
        visit_group(items, group, append_item, array);
        json_object_set_new(module, groups[group], array);
    }
    cli_print_json(module);
}

int module_info(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'j'}, {0}};
    bool json = false;
    while (cli_next_option(cli, argc, argv, "", options) != -1)
        json = true;
    if (argc - optind != 1)
        return cli_usage_error(cli, "give one file");
    AUTO_ITEMS struct items items = {0};
    struct error error;
    if (!items_of_file(&items, argv[optind], &error))
        return cli_fail(&error);
    (json ? print_json : print_text)(&items);
    return EXIT_SUCCESS;
}
