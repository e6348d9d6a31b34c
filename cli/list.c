#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/cli.h"

static void add_features(struct strlist *features, const struct flavour *flavour)
{
    if (flavour->traits & TRAIT_THREADED)
        strlist_add(features, "threaded");
    if (flavour->traits & TRAIT_DEBUG)
        strlist_add(features, "debug");
    if (flavour->traits & TRAIT_EVENTLOG)
        strlist_add(features, "eventlog");
}

static json_t *flavour_json(const struct family *family, const struct flavour *flavour)
{
    AUTO_FREE char *directory = family_flavour_directory(family, flavour);
    AUTO_FREE char *file = family_flavour_file(family, flavour);
    AUTO_STRLIST struct strlist names = {0};
    add_features(&names, flavour);
    json_t *features = json_array();
    for (size_t i = 0; i < names.count; i++)
        json_array_append_new(features, json_string(names.items[i]));
    return json_pack("{so sb so so so so}", "name", cli_json_text(flavour->name), "default",
                     flavour == family_default(family), "features", features, "directory",
                     cli_json_text(directory), "file", cli_json_text(file), "stock_name",
                     cli_json_text(flavour->stock_name));
}

static json_t *family_json(const struct family *family)
{
    json_t *flavours = json_array();
    for (size_t i = 0; i < family->flavour_count; i++)
        json_array_append_new(flavours, flavour_json(family, &family->flavours[i]));
    return json_pack("{so so so so so so}", "layout", cli_json_text(family->directory), "name",
                     cli_json_text(family->name), "soname", cli_json_text(family->soname),
                     "version", cli_json_text(family->version), "default",
                     cli_json_text(family_default(family)->name), "flavours", flavours);
}

static void print_table(const struct family *family)
{
    size_t width = 0;
    for (size_t i = 0; i < family->flavour_count; i++)
        if (strlen(family->flavours[i].name) > width)
            width = strlen(family->flavours[i].name);
    for (size_t i = 0; i < family->flavour_count; i++) {
        const struct flavour *flavour = &family->flavours[i];
        AUTO_STRLIST struct strlist notes = {0};
        if (flavour == family_default(family))
            strlist_add(&notes, "default");
        add_features(&notes, flavour);
        AUTO_FREE char *text = strlist_join(&notes, ", ");
        printf("%-*s%s\n", *text ? (int)width + 2 : 0, flavour->name, text);
    }
}

static int list(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'j'}, {0}};
    bool json = false;
    while (cli_next_option(cli, argc, argv, "", options) != -1)
        json = true;
    if (optind < argc)
        return cli_usage_error(cli, "unexpected argument '%s'", argv[optind]);
    struct error error;
    AUTO_FAMILY struct family family = {0};
    if (!cli_load_family(cli, &family, &error))
        return cli_fail(&error);
    if (json)
        cli_print_json(family_json(&family));
    else
        print_table(&family);
    return EXIT_SUCCESS;
}

const struct command command_list = {
    .name = "list",
    .arguments = "[--json]",
    .summary = "List the flavours, and what each can do.",
    .options = "  --json  print the family as one JSON object\n",
    .example = "soflav list",
    .run = list,
};
