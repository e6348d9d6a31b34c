/* The lines that are not C: require, load, help, list and quit. */
#ifndef SOFLAV_HOST_REPL_COMMANDS_H
#define SOFLAV_HOST_REPL_COMMANDS_H

#include "base/error.h"
#include "host/repl/scope.h"

enum outcome {
    OUTCOME_NOT_A_COMMAND,
    OUTCOME_DONE,
    OUTCOME_FAILED,
    OUTCOME_QUIT
};

enum outcome commands_run(const struct scope *scope, const char *line, struct error *error);

#endif
