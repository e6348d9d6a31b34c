#include "base/alloc.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/cli.h"
#include "flavours/adopted.h"
#include "layouts/launch.h"

static bool set_environment(const struct launch *launch, bool layout_is_named, struct error *error)
{
    AUTO_FREE char *unclaimed = path_join(launch->flavour->name, launch->family->soname);
    return (setenv("LD_LIBRARY_PATH", launch->library_path, 1) == 0 &&
            (!launch->preload || setenv("LD_PRELOAD", launch->preload, 1) == 0) &&
            (layout_is_named || launch->is_claimed
                 ? unsetenv(ADOPTED_UNCLAIMED)
                 : setenv(ADOPTED_UNCLAIMED, unclaimed, 1)) == 0) ||
           fail_errno(error, "cannot set the environment");
}

/* Returns only if the command was not started. */
static bool start(const struct cli *cli, const struct family *family, const char *name,
                  char **command, struct error *error)
{
    const struct flavour *flavour = family_find(family, name, error);
    if (!flavour || !launch_check_flavour(family, flavour, error))
        return false;
    AUTO_FREE char *program = path_find_program(command[0], NULL);
    if (!program)
        return fail(error, "cannot run %s: no such program%s", command[0],
                    path_exists(command[0]) ? " (give the path of an executable file, as ./NAME)"
                                            : "");
    struct launch launch;
    launch_plan(&launch, family, flavour, getenv("LD_LIBRARY_PATH"), getenv("LD_PRELOAD"));
    bool ready = launch_check_program(&launch, program, error) &&
                 set_environment(&launch, cli_named_layout(cli), error);
    launch_free(&launch);
    return ready && process_replace(command, error);
}

static int run(struct cli *cli, int argc, char **argv)
{
    cli_next_option(cli, argc, argv, "+", NULL);
    if (optind >= argc)
        return cli_usage_error(cli, "no flavour given; 'soflav list' shows them");
    char **command = argv + optind + 1;
    command += text_equal(*command, "--");
    if (!*command)
        return cli_usage_error(cli, "give a flavour and then a command");
    struct error error;
    AUTO_FAMILY struct family family = {0};
    if (cli_load_family(cli, &family, &error))
        start(cli, &family, argv[optind], command, &error);
    return cli_fail(&error);
}

const struct command command_run = {
    .name = "run",
    .arguments = "FLAVOUR -- COMMAND [ARGS...]",
    .summary = "Launch a command on a flavour, with no relink.",
    .example = "soflav run thr -- ./app +RTS -N4",
    .run = run,
};
