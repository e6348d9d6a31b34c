/* One file on its way to a flavour, and the steps that judge it and plan its edit. retarget.c owns
 * the subject; the steps only read it, and their callers free the lists and strings they fill. */
#ifndef SOFLAV_LAYOUTS_RETARGET_SUBJECT_H
#define SOFLAV_LAYOUTS_RETARGET_SUBJECT_H

#include "elf/bindings.h"
#include "flavours/catalogue.h"

struct subject {
    struct dso dso;      /* its path is the real one */
    char *origin;        /* what $ORIGIN means in it */
    struct link_map map; /* what it loads before the edit */
    struct catalogue *catalogue;
    struct bindings *bindings;
    const struct family *family;
    const struct flavour *flavour;
};

/* runpath.c */

/* Adds the entries of the search path that the loader heeds, with $ORIGIN expanded. */
void runpath_directories(const struct subject *subject, struct strlist *directories);
/* The layout that a search directory belongs to, even if that flavour has been deleted; or NULL. */
const struct family *runpath_layout(struct catalogue *catalogue, const char *directory);
/* Whether a search directory is there to supply a build of the runtime, and so has to go. */
bool runpath_drops(const struct subject *subject, const char *directory);
char *runpath_plan(const struct subject *subject);

/* needed.c */

/* Whether a NEEDED entry stands for a build of the runtime. */
bool needed_is_runtime(const struct family *family, const char *name);
/* Fills the lists of a `struct edit`. */
bool needed_plan(const struct subject *subject, struct strlist *needed, struct strlist *renamed,
                 struct error *error);

/* imports.c */

/* Whether the file imports anything that only the runtime supplies. */
bool imports_use_runtime(const struct subject *subject);
/* Fails if the flavour lacks what the file, or a library that will share its runtime, imports. */
bool imports_check(const struct subject *subject, struct error *error);

/* fitness.c: each fails with the reason why the file must stay as it is. */

bool fitness_check_file(const struct subject *subject, struct error *error);
bool fitness_check_dependencies(const struct subject *subject, struct error *error);

#endif
