/* Running other programs. No shell is involved: arguments reach the child as they are. argv[0] is
 * looked up on $PATH. */
#ifndef SOFLAV_BASE_PROCESS_H
#define SOFLAV_BASE_PROCESS_H

#include "base/error.h"
#include "base/strlist.h"

/* Adds the words of a compiler as a user names it, in $CC or --cc: one file's path, or words that
 * are quoted as in a shell. NULL or a blank text means cc. */
void process_add_compiler(struct strlist *command, const char *text);

/* Runs a program on our own standard streams and gives its wait status. While it runs, the
 * signals that ask us to end are passed to it instead. Fails only if it cannot be started. */
bool process_wait(char *const argv[], int *status, struct error *error);

/* Runs a program that should succeed. Its standard output goes to `*output`, which the caller
 * frees, or nowhere if `output` is NULL. If it fails, the error quotes its standard error. */
bool process_run(char *const argv[], char **output, struct error *error);

/* The same two, with `scratch` as the child's $TMPDIR. Given a stage's holder, what a killed
 * compiler leaves goes with the stage. */
bool process_wait_in(const char *scratch, char *const argv[], int *status, struct error *error);
bool process_run_in(const char *scratch, char *const argv[], char **output, struct error *error);

/* Becomes the program. Returns only to report that it could not. */
bool process_replace(char *const argv[], struct error *error);

/* Ends this process as a child with that wait status ended: same code, or same signal. */
_Noreturn void process_end_like(int status);

#endif
