/* The forms in which `soflav explain` prints an explanation, each to standard output. */
#ifndef SOFLAV_CLI_EXPLAIN_H
#define SOFLAV_CLI_EXPLAIN_H

#include "elf/startup.h"
#include "flavours/explanation.h"

struct explain_style {
    bool colour;
    bool all; /* also list each need that an object loaded earlier answers */
};

#define COLOUR_NAME "\033[1m"
#define COLOUR_RULE "\033[2m"
#define COLOUR_RUNTIME "\033[1;32m"
#define COLOUR_FAULT "\033[1;31m"

/* Prints text that may have come from a file, in a colour if the style has any. */
void explain_paint(const struct explain_style *style, const char *colour, const char *text);
/* The verdict on the runtime that this object is, or NULL. */
const struct verdict *explain_verdict_on(const struct explanation *explanation,
                                         const struct loaded *object);

void explain_print_tree(const struct explanation *explanation, const struct explain_style *style);
void explain_print_sentences(const struct explanation *explanation,
                             const struct explain_style *style);
void explain_print_startup(const struct explanation *explanation, const struct startup *startup,
                           const struct explain_style *style);
/* `startup` may be NULL. */
void explain_print_json(const struct explanation *explanation, const struct startup *startup);
void explain_print_dot(const struct explanation *explanation);

#endif
