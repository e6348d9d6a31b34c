#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/cli.h"
#include "layouts/launch.h"

/* A script needs the very bytes, which a terminal might obey. */
static void print_directory(const char *directory)
{
    if (isatty(STDOUT_FILENO))
        text_print(stdout, directory);
    else
        fputs(directory, stdout);
    putchar('\n');
}

static int path(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'j'}, {0}};
    bool json = false;
    while (cli_next_option(cli, argc, argv, "", options) != -1)
        json = true;
    if (argc - optind > 1)
        return cli_usage_error(cli, "unexpected argument '%s'", argv[optind + 1]);
    struct error error;
    AUTO_FAMILY struct family family = {0};
    if (!cli_load_family(cli, &family, &error))
        return cli_fail(&error);

    /* The loader passes over a directory that lacks the file, and runs another flavour. */
    const char *name = argv[optind];
    const struct flavour *flavour =
        name ? family_find(&family, name, &error) : family_default(&family);
    if (!flavour || (name && !launch_check_flavour(&family, flavour, &error)))
        return cli_fail(&error);
    AUTO_FREE char *directory = family_flavour_directory(&family, flavour);
    if (json)
        cli_print_json(json_pack("{so so}", "flavour", cli_json_text(flavour->name), "directory",
                                 cli_json_text(directory)));
    else
        print_directory(directory);
    return EXIT_SUCCESS;
}

const struct command command_path = {
    .name = "path",
    .arguments = "[--json] [FLAVOUR]",
    .summary = "Print the layout's directory, or a flavour's.",
    .options = "  --json  print the flavour and its directory as one JSON object\n",
    .example = "LD_LIBRARY_PATH=$(soflav path debug) ./app",
    .run = path,
};
