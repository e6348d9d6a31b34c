/* Rewrites declarations, so that one phrase defines what later ones refer to. Each definition gets
 * a symbol with the phrase's number in it, which no library or other phrase has. */
#ifndef SOFLAV_HOST_REPL_DECLARE_H
#define SOFLAV_HOST_REPL_DECLARE_H

#include "base/strlist.h"
#include "host/repl/tokens.h"

enum declare_form {
    DECLARE_STATIC,  /* definitions, as written */
    DECLARE_STORAGE, /* definitions, without initialisers */
    DECLARE_FILL,    /* the statements that initialise DECLARE_STORAGE */
    DECLARE_EXTERN   /* for later phrases; the definitions must be loaded */
};

/* Past a declaration, and past the functions after it if it is one: they may call each other. */
const struct token *declare_group_end(const struct token *at);
/* Adds every name that the declarations introduce, as scope.h writes them. */
void declare_collect(struct strlist *names, const struct token *at, const struct token *end);
/* Whether an initialiser keeps a compound literal's address, which DECLARE_FILL would outlive. */
bool declare_points_to_literal(const struct token *at, const struct token *end);
void declare_write(FILE *out, enum declare_form form, unsigned phrase, const struct token *start,
                   const struct token *end);

#endif
