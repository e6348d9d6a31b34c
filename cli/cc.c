#include <stdlib.h>

#include "base/text.h"
#include "cli/cli.h"
#include "flavours/cc.h"

/* Every argument is the compiler's, but for a lone --help. */
static int cc(struct cli *cli, int argc, char **argv)
{
    if (argc == 2 && text_equal(argv[1], "--help")) {
        cli_print_help(cli->command);
        return EXIT_SUCCESS;
    }
    struct error error;
    AUTO_FAMILY struct family family = {0};
    /* What LAYOUT/bin/cc does, without the cost of starting it. */
    if (cli_load_family(cli, &family, &error))
        cc_run(&family, "cc", argv, &error);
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
