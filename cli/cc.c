#include "base/alloc.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/cli.h"

/* Every argument is the compiler's, but for a lone --help. */
static int cc(struct cli *cli, int argc, char **argv)
{
    if (argc == 2 && text_equal(argv[1], "--help")) {
        cli_print_help(cli->command);
        return EXIT_SUCCESS;
    }
    struct error error;
    AUTO_FAMILY struct family family = {0};
    if (cli_load_family(cli, &family, &error)) {
        AUTO_STRLIST struct strlist command = {0};
        strlist_take(&command, path_join(family.directory, "bin/cc"));
        strlist_add_vector(&command, argv + 1);
        process_replace(command.items, &error);
    }
    return cli_fail(&error);
}

const struct command command_cc = {
    .name = "cc",
    .arguments = "ARGS...",
    .summary = "Compile and link with the layout's bin/cc.",
    .options = "  -Wl,--flavour=NAME  the flavour that the program or foreign library runs on\n"
               "  All others are the C compiler's.\n",
    .example = "soflav cc main.c -lHSrts -Wl,--flavour=thr -o app",
    .run = cc,
};
