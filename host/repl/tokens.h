/* C text as tokens, with its brackets paired: enough to find where a phrase ends and what it
 * declares. The compiler judges the rest. Tokens point into the text, and end with TOKEN_END. */
#ifndef SOFLAV_HOST_REPL_TOKENS_H
#define SOFLAV_HOST_REPL_TOKENS_H

#include <stdbool.h>
#include <stdio.h>

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_LITERAL,
    TOKEN_MARK,
    TOKEN_DIRECTIVE /* the whole of it */
};

struct token {
    enum token_kind kind;
    const char *text;
    int length, line;
    size_t span; /* how many tokens: 1, or for an opening bracket all up to its partner */
};

/* The caller frees the result. `open`, unless NULL, says whether the text stops inside brackets or
 * a comment, or after a backslash. */
struct token *tokens_read(const char *text, bool *open);
/* Whether the token is one of `choices`, which spaces separate. */
bool token_is(const struct token *token, const char *choices);
/* The caller frees it. */
char *token_copy(const struct token *token);
/* The first of `choices` outside brackets, or `end`. */
const struct token *tokens_find(const struct token *at, const struct token *end,
                                const char *choices);
/* Writes tokens under a #line, so that the compiler's messages point into the user's input. */
void tokens_write(FILE *out, const struct token *at, const struct token *end);

#endif
