/* soflav: reads the global options, and hands over to a command. */
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/cli.h"

static const struct command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "cli/commands.def"
#undef COMMAND
};

/* The second word of a command whose first is `group`, or NULL. */
static const char *word_after(const struct command *command, const char *group)
{
    const char *rest = text_after(command->name, group);
    return rest && *rest == ' ' ? rest + 1 : NULL;
}

/* Describes the commands of a group, or all of them. */
static int print_commands(const char *group)
{
    puts("usage: soflav [--layout DIR] COMMAND\n\n"
         "Links and runs programs on the flavours of a shared runtime.\n"
         "DIR defaults to $SOFLAV_LAYOUT, then to the bundled runtime's layout.\n\nCommands:");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (!group || word_after(commands[i], group))
            printf("  %s %s\n      %s\n      $ %s\n", commands[i]->name, commands[i]->arguments,
                   commands[i]->summary, commands[i]->example);
    puts("\n'soflav COMMAND --help' lists a command's options; 'soflav --version' prints the "
         "version.\nExit status: 0 success, 1 failure or findings, 2 wrong usage.");
    return EXIT_SUCCESS;
}

static int dispatch(struct cli *cli, int argc, char **argv)
{
    AUTO_STRLIST struct strlist choices = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *second = word_after(commands[i], argv[0]);
        if (second ? text_equal(second, argv[1]) : text_equal(commands[i]->name, argv[0])) {
            int skipped = second != NULL;
            cli->command = commands[i];
            optind = 0; /* makes getopt start afresh */
            return commands[i]->run(cli, argc - skipped, argv + skipped);
        }
        if (second)
            strlist_add(&choices, second);
    }
    if (text_equal(argv[0], "help"))
        return print_commands(NULL);
    if (!choices.count)
        return cli_usage_error(cli, "unknown command '%s'", argv[0]);
    if (text_equal(argv[1], "--help") || text_equal(argv[1], "-h"))
        return print_commands(argv[0]);
    AUTO_FREE char *known = strlist_join(&choices, ", ");
    return cli_usage_error(cli, "'%s' must be followed by one of: %s", argv[0], known);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"version", no_argument, NULL, 'V'}, {0}};
    struct cli cli = {0};
    int option = cli_next_option(&cli, argc, argv, "+", options);
    if (option == 'h')
        return print_commands(NULL);
    if (option == 'V') {
        puts("soflav " SOFLAV_VERSION);
        return EXIT_SUCCESS;
    }
    if (optind >= argc)
        return cli_usage_error(&cli, "no command given");
    return dispatch(&cli, argc - optind, argv + optind);
}

int main(int argc, char **argv)
{
    return cli_finish(run(argc, argv));
}
