/* Turns source text into a module file, in a private directory that goes away however this process
 * ends. There is one compiler a process, and it lasts as long. */
#ifndef SOFLAV_HOST_REPL_COMPILER_H
#define SOFLAV_HOST_REPL_COMPILER_H

#include "base/error.h"
#include "base/strlist.h"

struct compiler {
    struct strlist command, environment;
    char *directory, *source, *log;
    int lifeline; /* the directory is removed once no process holds this */
};

/* `command` is as for process_add_compiler. */
bool compiler_open(struct compiler *compiler, const char *command, struct error *error);
/* Replaces `messages` with the errors and warnings, each once. They may quote any file. */
bool compiler_run(const struct compiler *compiler, const char *source, const char *output,
                  struct strlist *messages, struct error *error);

#endif
