#include "base/alloc.h"
#include "base/text.h"
#include "host/module/call.h"
#include "host/module/commands.h"
#include "host/module/items.h"

static int fail_as_runtime(void)
{
    struct error error;
    error_format(&error, 0, "%s", hsrts_error());
    return cli_fail(&error);
}

static void print_loaded(void)
{
    AUTO_ITEMS struct items items = {0};
    items_of_process(&items);
    for (size_t i = 0; i < items.count; i++) {
        const hsrts_item *item = &items.at[i];
        if (item->kind != HSRTS_KIND_MODULE)
            continue;
        AUTO_FREE char *line =
            xasprintf("loaded %s %s on %s", item->name, item->detail, hsrts_flavour());
        text_print_line(stdout, line);
    }
}

int module_load(struct cli *cli, int argc, char **argv)
{
    /* What follows --call is not for getopt: an argument may be -1. */
    int call = 1;
    while (call < argc && !text_equal(argv[call], "--call"))
        call++;
    static const struct option options[] = {{"path", required_argument, NULL, 'p'}, {0}};
    while (cli_next_option(cli, call, argv, "", options) != -1)
        if (hsrts_path_add(optarg) != HSRTS_OK)
            return fail_as_runtime();
    if (optind == call)
        return cli_usage_error(cli, "give at least one file");
    if (call + 1 == argc)
        return cli_usage_error(cli, "--call needs a primitive's name");

    for (int i = optind; i < call; i++) {
        AUTO_FREE char *file = items_file_name(argv[i]);
        if (hsrts_load(file, 0) != HSRTS_OK)
            return fail_as_runtime();
    }
    struct error error;
    if (call == argc)
        print_loaded();
    else if (!call_primitive(argv[call + 1], argv + call + 2, &error))
        return cli_fail(&error);
    return EXIT_SUCCESS;
}
