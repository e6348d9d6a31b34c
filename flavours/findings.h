/* Faults in what a file would load, as `check` and `explain` report them. The list owns its
 * strings, but for the codes; a zeroed one is empty. docs/findings.md lists the codes. */
#ifndef SOFLAV_FLAVOURS_FINDINGS_H
#define SOFLAV_FLAVOURS_FINDINGS_H

#include "flavours/catalogue.h"

struct finding {
    const char *code; /* stable, such as "two-runtimes" */
    bool is_warning;  /* it works today, so `explain` still succeeds */
    char *file;       /* the file at fault */
    char *cause;
    char *fix; /* a command where there is one, quoted for a shell */
};

struct findings {
    struct finding *items;
    size_t count;
};

#define AUTO_FINDINGS __attribute__((cleanup(findings_free)))

/* Adds what the link map alone shows. Reads no symbols, so it is quick. */
void findings_of_map(struct findings *findings, struct loader *loader, const struct link_map *map,
                     struct catalogue *catalogue);
/* Whether the last dlopen in the map would fail: something is missing, or it lacks threads. */
bool findings_refuse_dlopen(const struct link_map *map, struct catalogue *catalogue);
/* Takes `cause` and `fix`, which come from malloc. The result is good until the next addition. */
struct finding *findings_add(struct findings *findings, const char *code, const char *file,
                             char *cause, char *fix);
void findings_free(struct findings *findings);

#endif
