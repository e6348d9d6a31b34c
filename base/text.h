/* Small questions about strings, and safe ways to show them. Results are the caller's to free. */
#ifndef SOFLAV_BASE_TEXT_H
#define SOFLAV_BASE_TEXT_H

#include <stdbool.h>
#include <stdio.h>

/* Equality in which NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
bool text_ends_with(const char *text, const char *suffix);
/* What follows `prefix` inside `text`, or NULL if `text` does not start with it. */
const char *text_after(const char *text, const char *prefix);
/* A copy of `text`, or NULL for NULL. */
char *text_copy(const char *text);

/* The bytes in the UTF-8 character that `text` starts with, or 0 if it starts with none. */
size_t text_character_size(const char *text);
/* The same, but 0 for a control character too. */
size_t text_visible_size(const char *text);

/* Prints text that may have come from a file. Control characters, newline included, and bytes that
 * are not UTF-8 become \xNN, so that no name can drive a terminal or forge a line. */
void text_print(FILE *out, const char *text);
/* The same, and a newline. */
void text_print_line(FILE *out, const char *text);
/* `text` as one word of a POSIX shell command, quoted only if it needs to be. The result is
 * safe to print. */
char *text_shell_word(const char *text);

#endif
