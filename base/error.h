/* The one way to report failure: a function that fails fills the caller's `struct error` and
 * returns false. Nothing needs freeing. Only a program's `main` prints the text. */
#ifndef SOFLAV_BASE_ERROR_H
#define SOFLAV_BASE_ERROR_H

#include <stdbool.h>
#include <stdio.h>

struct error {
    char text[8192];
};

void error_format(struct error *error, int errnum, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void error_prepend(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Each is false, for `return fail(...)`. `fail_errno` appends ": " and the text of errno.
 * `fail_within` puts context and ": " before the message that a callee left. */
#define fail(error, ...) (error_format(error, 0, __VA_ARGS__), false)
#define fail_errno(error, ...) (error_format(error, -1, __VA_ARGS__), false)
#define fail_within(error, ...) (error_prepend(error, __VA_ARGS__), false)

/* Writes "soflav: TEXT" to standard error, with control characters made visible. */
void error_print(const struct error *error);

#endif
