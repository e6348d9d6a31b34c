/* soflav-module: the part of `soflav module` that needs the runtime. */
#include <hsrts_host.h>

#include "base/alloc.h"
#include "base/text.h"
#include "host/module/commands.h"

static int dispatch(int argc, char **argv)
{
    static const struct {
        const struct command *command;
        int (*run)(struct cli *cli, int argc, char **argv);
    } commands[] = {{&command_module_build, module_build},
                    {&command_module_info, module_info},
                    {&command_module_load, module_load}};
    struct cli cli = {0};
    for (size_t i = 0; argc > 1 && i < COUNT_OF(commands); i++) {
        if (text_equal(text_after(commands[i].command->name, "module "), argv[1])) {
            cli.command = commands[i].command;
            return commands[i].run(&cli, argc - 1, argv + 1);
        }
    }
    return cli_usage_error(&cli, "run this program as 'soflav module'");
}

int main(int argc, char **argv)
{
    hsrts_init(&argc, &argv);
    int status = dispatch(argc, argv);
    hsrts_exit();
    return cli_finish(status);
}
