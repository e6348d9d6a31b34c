/* Printing an expression's value. The phrase names its type and passes it to value_print. */
#ifndef SOFLAV_HOST_REPL_VALUE_H
#define SOFLAV_HOST_REPL_VALUE_H

#include "host/repl/tokens.h"

/* Each writes a statement that compiles only for its kind of value, and that calls `repl_print`. */
void value_write_scalar(FILE *out, const struct token *at, const struct token *end);
void value_write_aggregate(FILE *out, const struct token *at, const struct token *end);

typedef void value_printer(int type, ...);
value_printer value_print;

#endif
