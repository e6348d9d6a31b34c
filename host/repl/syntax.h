/* The outline of C: where a phrase ends, and the parts of a declaration. Nothing is allocated. */
#ifndef SOFLAV_HOST_REPL_SYNTAX_H
#define SOFLAV_HOST_REPL_SYNTAX_H

#include "host/repl/tokens.h"

#define SYNTAX_TAGS "struct union enum"
#define SYNTAX_LOCAL_STORAGE "static inline __inline __inline__ register auto"

struct declarator {
    const struct token *start, *name; /* `name` is NULL if there is none */
    const struct token *value;        /* its "=" or its body's "{", else `end` */
    const struct token *end;
    bool is_function;
};

/* Whether a declaration starts here, whatever the names mean. */
bool syntax_is_declaration(const struct token *at);
/* Whether one starts here if the first word is a type, as in `a * b`. */
bool syntax_is_ambiguous(const struct token *at);
/* Whether the statement that starts here can have no value. */
bool syntax_is_control(const struct token *at);
/* Past the directive, declaration or statement that starts here. */
const struct token *syntax_item_end(const struct token *at);
/* Whether more lines must follow. */
bool syntax_is_unfinished(const char *text);

const struct token *syntax_specifiers_end(const struct token *at, const struct token *end);
/* Reads the declarator at `*at` and moves past it. False if none is left. */
bool syntax_next_declarator(const struct token **at, const struct token *end,
                            struct declarator *declarator);

#endif
