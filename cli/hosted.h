/* Commands that need the bundled runtime run in a program of their own, built from host/NAME/.
 * It gets the command line untouched, so +RTS flags reach it. It also links cli/cli.c and
 * cli/NAME.c, so after hsrts_init it reads options as any command does:
 *
 *     struct cli cli = {.command = &command_NAME};
 *     cli_next_option(&cli, argc, argv, ...);
 *
 * The bundled layout is the directory rts beside that program; cli_own_file is for soflav alone. */
#ifndef SOFLAV_CLI_HOSTED_H
#define SOFLAV_CLI_HOSTED_H

#include "cli/cli.h"

/* A command's `run`. Becomes lib/soflav/soflav-NAME, where NAME is the command's first word. A
 * second word is that program's first argument. */
int hosted_run(struct cli *cli, int argc, char **argv);

#endif
