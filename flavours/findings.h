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
    char *key; /* identifies a fault that every user of a library would report; or NULL */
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

/* Checks files in depth, as they load with no LD_* variable set. It remembers what it has read, so
 * one should serve a whole tree, and none should outlive a change to the files. */
struct inspector;

/* `root`, which may be NULL, is as in struct loader_environment, and is borrowed. */
struct inspector *inspector_new(const char *root);
void inspector_free(struct inspector *inspector);
/* For catalogue_add: a layout that is known can be named in a fix for a file that lacks one. */
struct catalogue *inspector_catalogue(struct inspector *inspector);
/* Adds all that is wrong with one file, and with a layout or a library's search path that it is the
 * first to use. Fails only if the file itself cannot be read. */
bool findings_of_file(struct findings *findings, struct inspector *inspector, const char *path,
                      struct error *error);
/* Adds what is wrong with a layout, unless this inspector has said so before. */
void findings_of_layout(struct findings *findings, struct inspector *inspector,
                        const struct family *family);

/* Takes `cause` and `fix`, which come from malloc. The result is good until the next addition. */
struct finding *findings_add(struct findings *findings, const char *code, const char *file,
                             char *cause, char *fix);
void findings_free(struct findings *findings);

#endif
