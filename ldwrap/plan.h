/* The planner: a pure function from a linker's arguments to the arguments it should get. A plan
 * owns `arguments` and borrows the rest from the words and the family. */
#ifndef SOFLAV_LDWRAP_PLAN_H
#define SOFLAV_LDWRAP_PLAN_H

#include "ldwrap/survey.h"

enum link_role {
    ROLE_NONE,
    ROLE_LIBRARY,
    ROLE_EXECUTABLE,
    ROLE_FOREIGN_LIBRARY
};

struct plan {
    enum link_role role;
    const struct flavour *flavour; /* NULL for ROLE_NONE */
    bool needs_threads;
    const char *output, *sysroot;
    bool dry_run, from_ghc, no_order;
    bool unchanged; /* the linker gets the words as they came, and `arguments` is empty */
    struct strlist arguments;
};

#define AUTO_PLAN __attribute__((cleanup(plan_free)))

/* `words` is the line without the program's name and with response files expanded. */
bool plan_make(struct plan *plan, char *const *words, const struct link_context *context,
               struct error *error);
void plan_free(struct plan *plan);

/* What a dry run prints: the role, the flavour and the command. The caller frees it. */
char *plan_describe(const struct plan *plan, const struct strlist *command);

#endif
