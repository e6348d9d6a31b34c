/* Which runtimes a process gets, who decided each, what would override it, and whose choices went
 * unmet. A list of verdicts borrows from its link map and catalogue; a zeroed one is empty. */
#ifndef SOFLAV_FLAVOURS_VERDICT_H
#define SOFLAV_FLAVOURS_VERDICT_H

#include "flavours/catalogue.h"

enum decider {
    DECIDER_PRELOAD,
    DECIDER_LIBRARY_PATH,
    DECIDER_PROGRAM,
    DECIDER_LIBRARY, /* the first to ask */
    DECIDER_SYSTEM,  /* nobody's search path has it, but the loader's own does */
    DECIDER_ITSELF,  /* the file asked about is the runtime */
    DECIDER_STATIC,  /* it is linked into the file */
};

/* The weakest thing that gives another flavour. */
enum override {
    OVERRIDE_LIBRARY_PATH,
    OVERRIDE_PRELOAD,
    OVERRIDE_RUN,      /* a stock name, which only a layout's stubs answer */
    OVERRIDE_ADOPT,    /* the same, where no layout is known */
    OVERRIDE_RETARGET, /* the environment is ignored */
    OVERRIDE_RELINK,
    OVERRIDE_NONE,
};

struct unmet_choice {
    const struct loaded *object;
    const struct flavour *wanted;
};

struct verdict {
    const struct family *family;  /* NULL for a stock GHC runtime that no known layout adopted */
    char *flavour;                /* NULL if it cannot be told */
    bool in_layout;               /* the file is a flavour's, and not an outside build */
    const struct loaded *runtime; /* the file that holds it */
    enum decider decider;
    const struct loaded *chooser; /* the program or library that decided, or NULL */
    enum found_by rule;           /* by which the chooser found it */
    enum override override;
    struct unmet_choice *unmet;
    size_t unmet_count;
};

struct verdicts {
    struct verdict *items; /* shared runtimes in load order, then static ones */
    size_t count;
};

void verdicts_of_map(struct verdicts *verdicts, const struct link_map *map,
                     struct catalogue *catalogue);
/* Adds the known families' runtimes that are linked into the given file. That reads the whole
 * file, so a stripped one is read only if `thorough` or if a shared runtime loads too. */
void verdicts_add_static(struct verdicts *verdicts, const struct link_map *map,
                         const struct catalogue *catalogue, bool thorough);
void verdicts_free(struct verdicts *verdicts);

/* Stable words, such as "program" and "LD_PRELOAD". OVERRIDE_NONE has none. */
const char *decider_name(enum decider decider);
const char *override_name(enum override override);

#endif
