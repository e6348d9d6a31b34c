/* Launching a program on a chosen flavour: the environment that does it, and the cases in which
 * it provably would not. A launch borrows its family and owns its strings until launch_free. */
#ifndef SOFLAV_LAYOUTS_LAUNCH_H
#define SOFLAV_LAYOUTS_LAUNCH_H

#include "elf/dso.h"
#include "flavours/family.h"

struct launch {
    const struct family *family;
    const struct flavour *flavour;
    char *library_path; /* the new LD_LIBRARY_PATH */
    char *preload;      /* the new LD_PRELOAD, or NULL to leave it */
    bool is_claimed;    /* launch_check_program saw the program load the family */
};

/* Fails unless the loader would find the flavour's file in its directory. */
bool launch_check_flavour(const struct family *family, const struct flavour *flavour,
                          struct error *error);

/* `library_path` and `preload` are the inherited variables, or NULL. */
void launch_plan(struct launch *launch, const struct family *family, const struct flavour *flavour,
                 const char *library_path, const char *preload);
/* Fails if the program would ignore the launch. What cannot be judged, such as a script, passes. */
bool launch_check_program(struct launch *launch, const char *program, struct error *error);
void launch_free(struct launch *launch);

#endif
