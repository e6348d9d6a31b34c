/* The commands of soflav-module. Each runs in a started runtime, as a `struct command` runs. */
#ifndef SOFLAV_HOST_MODULE_COMMANDS_H
#define SOFLAV_HOST_MODULE_COMMANDS_H

#include "cli/cli.h"

int module_build(struct cli *cli, int argc, char **argv);
int module_info(struct cli *cli, int argc, char **argv);
int module_load(struct cli *cli, int argc, char **argv);

#endif
