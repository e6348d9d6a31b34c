/* All that is known of one file's process: what it loads at start-up and for each dlopen, which
 * runtimes it gets, and what is wrong. An explanation owns its parts until explanation_free, and
 * borrows from the loader and the catalogue. */
#ifndef SOFLAV_FLAVOURS_EXPLANATION_H
#define SOFLAV_FLAVOURS_EXPLANATION_H

#include "flavours/findings.h"
#include "flavours/verdict.h"

/* What is asked about each file of a call. */
struct inquiry {
    struct loader *loader;
    struct catalogue catalogue;
    struct strlist dlopens;
    bool thorough; /* look for a static runtime in stripped files too */
};

struct explanation {
    const char *file;
    const struct strlist *dlopens;
    struct link_map map;
    /* By group: 0 is start-up, and N is the Nth dlopen. */
    const struct loaded **opened;
    bool *refused;
    struct verdicts verdicts;
    struct findings findings;
};

#define AUTO_EXPLANATION __attribute__((cleanup(explanation_free)))

/* Fails only if the file itself cannot be read. */
bool explanation_make(struct explanation *explanation, struct inquiry *inquiry, const char *file,
                      struct error *error);
/* Whether the file would start: nothing that it needs then is missing. */
bool explanation_starts(const struct explanation *explanation);
/* Whether it starts, every dlopen succeeds, and no finding is worse than a warning. */
bool explanation_is_sound(const struct explanation *explanation);
void explanation_free(struct explanation *explanation);

#endif
