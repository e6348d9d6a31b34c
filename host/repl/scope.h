/* What earlier phrases left: the declarations that start each new one, and the names in them. The
 * scope owns its strings. A zeroed one is empty. */
#ifndef SOFLAV_HOST_REPL_SCOPE_H
#define SOFLAV_HOST_REPL_SCOPE_H

#include "base/strlist.h"
#include "host/repl/tokens.h"

struct scope {
    struct strlist declarations;
    struct strlist names; /* that are visible; a tag is written "struct NAME" */
    struct strlist macro_words;
};

/* Adds the tags and enumerators that some tokens define. */
void scope_collect_types(struct strlist *names, const struct token *at, const struct token *end);
/* Fills `next` with `scope`, in which earlier holders of `names` are renamed out of the way. So a
 * variable keeps its type when the type's name is given to another. */
void scope_shadow(struct scope *next, const struct scope *scope, const struct strlist *names,
                  unsigned phrase);
void scope_free(struct scope *scope);

#endif
