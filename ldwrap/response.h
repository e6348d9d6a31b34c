/* A linker's response files. Each linker has its own quoting, and a word that the wrapper read in
 * another way could hide the runtime from it. */
#ifndef SOFLAV_LDWRAP_RESPONSE_H
#define SOFLAV_LDWRAP_RESPONSE_H

#include "base/error.h"
#include "base/strlist.h"

struct response {
    struct strlist words; /* the whole line, expanded */
    bool used_up;         /* one file was a pipe, so the linker cannot read it again */
};

/* Whether any word after the program's name starts with '@'. */
bool response_is_named(char *const *argv);
/* Reads `argv` as the program `linker` would. The caller frees `words`, also after a failure. */
bool response_expand(struct response *response, const char *linker, char **argv,
                     struct error *error);
/* Adds to `command` one argument that stands for all of `words`, to any linker. */
bool response_add_file(struct strlist *command, char *const *words, struct error *error);

#endif
