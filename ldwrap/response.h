/* Response files. Each linker has its own quoting, and a word that the wrapper read in
 * another way could hide the runtime from it. */
#ifndef SOFLAV_LDWRAP_RESPONSE_H
#define SOFLAV_LDWRAP_RESPONSE_H

#include "base/error.h"
#include "base/strlist.h"
#include "ldwrap/linker.h"

struct response {
    struct strlist words; /* the whole line, expanded */
    bool used_up;         /* one file was a pipe, so it cannot be read again */
};

/* Whether any word after the program's name starts with '@'. */
bool response_is_named(char *const *argv);
/* Reads `argv` as that linker would. The caller frees `words`, also after a failure. */
bool response_expand(struct response *response, enum linker kind, char **argv, struct error *error);
/* Adds to `command` one argument that stands for all of `words`, to any linker. */
bool response_add_file(struct strlist *command, char *const *words, struct error *error);

#endif
