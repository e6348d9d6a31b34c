#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/adopt.h"
#include "cli/cli.h"
#include "layouts/ghc.h"

static int adopt_ghc(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {{"ghc", required_argument, NULL, 'g'},
                                            {"default", required_argument, NULL, 'd'},
                                            {"cc", required_argument, NULL, 'c'},
                                            {0}};
    AUTO_FREE char *wrapper = cli_own_file("soflav-wrapper");
    AUTO_ABI_REPORT struct abi_report differences = {0};
    struct ghc_request request = {
        .wrapper = wrapper, .compiler = "cc", .differences = &differences};
    for (int option; (option = cli_next_option(cli, argc, argv, "", options)) != -1;) {
        if (option == 'g')
            request.program = optarg;
        else if (option == 'd')
            request.default_name = optarg;
        else
            request.compiler = optarg;
    }
    if (argc - optind != 1)
        return cli_usage_error(cli, "give one directory");
    struct error error;
    if (!ghc_adopt(&request, argv[optind], &error))
        return cli_fail(&error);
    AUTO_FREE char *compiler = path_join(argv[optind], "bin/ghc");
    (void)fputs("adopted GHC; compile with ", stdout);
    text_print_line(stdout, compiler);
    return adopt_summarise(argv[optind], &differences);
}

const struct command command_adopt_ghc = {
    .name = "adopt ghc",
    .arguments = "DIR [--ghc PROGRAM] [--default FLAVOUR]",
    .summary = "Make a layout from a GHC installation, with a DIR/bin/ghc that links through it.",
    .options = "  --ghc PROGRAM      the compiler to adopt (default: ghc)\n"
               "  --default FLAVOUR  what a link with no choice gets (default: vanilla)\n"
               "  --cc COMPILER      builds the layout's helper files (default: cc)\n"
               "Adopting again keeps the layout's compiler and default unless they are given.\n",
    .example = "soflav adopt ghc rts && rts/bin/ghc -dynamic -shared -fPIC Foo.hs -o libfoo.so",
    .run = adopt_ghc,
};
