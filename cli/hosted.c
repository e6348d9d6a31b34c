#include "cli/hosted.h"

#include <string.h>

#include "base/alloc.h"
#include "base/process.h"

int hosted_run(struct cli *cli, int argc, char **argv)
{
    (void)argc;
    const char *name = cli->command->name;
    size_t first_word = strcspn(name, " ");
    AUTO_FREE char *program = xasprintf("soflav-%.*s", (int)first_word, name);
    AUTO_STRLIST struct strlist command = {0};
    strlist_take(&command, cli_own_file(program));
    strlist_add_vector(&command, name[first_word] ? argv : argv + 1);
    struct error error;
    process_replace(command.items, &error);
    return cli_fail(&error);
}
