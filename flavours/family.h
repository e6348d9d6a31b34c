/* A family: interchangeable builds of one library, as a layout's manifest describes them. It owns
 * all its strings until family_free; returned strings are the caller's to free unless const.
 * AUTO_FAMILY frees a zeroed or loaded local at the end of its scope. */
#ifndef SOFLAV_FLAVOURS_FAMILY_H
#define SOFLAV_FLAVOURS_FAMILY_H

#include "base/error.h"
#include "base/strlist.h"
#include "flavours/names.h"

struct flavour {
    char *name;
    unsigned traits;  /* what it can do */
    char *stock_name; /* the SONAME this build had before it was adopted, or NULL */
};

/* A manifest entry that belongs to whatever made the layout, in a section of its own. */
struct setting {
    char *section, *key, *value;
};

struct family {
    char *directory; /* the layout, absolute; not in the manifest, so that a layout can move */
    char *name;      /* as in -lNAME and NAME.pc */
    char *soname;
    char *version;
    char *default_name;
    char *witness; /* a function that every flavour exports */

    /* Each of these may be NULL. */
    char *needs_threads; /* the library, beside each threaded flavour, that loads only with one */
    /* Where a build outside the layout could stand in for a flavour that is gone, binaries also
     * need this library, which is beside each flavour and nowhere else. */
    char *fallback_block;
    char *clients;         /* a glob for libraries that use the runtime without naming it */
    char *stock_directory; /* holds the stock builds and nothing else that a binary needs */

    struct flavour *flavours;
    size_t flavour_count;
    struct setting *settings;
    size_t setting_count;
};

#define AUTO_FAMILY __attribute__((cleanup(family_free)))

void family_free(struct family *family);
/* Adds a flavour with the traits of its name. The pointer is good until the next addition. */
struct flavour *family_add_flavour(struct family *family, const char *name);
/* The section and the key are kept in lower case. */
void family_set(struct family *family, const char *section, const char *key, const char *value);
/* NULL if it is not set. */
const char *family_get(const struct family *family, const char *section, const char *key);

const struct flavour *family_default(const struct family *family);
/* The flavour a user means by `name`. Otherwise NULL, and the error lists the flavours. */
const struct flavour *family_find(const struct family *family, const char *name,
                                  struct error *error);
/* The flavour that has these traits and was not built for more; fails as family_find does. */
const struct flavour *family_find_traits(const struct family *family, unsigned traits,
                                         struct error *error);
/* The flavour whose stock name this is, or NULL. The shared SONAME is nobody's. */
const struct flavour *family_find_stock(const struct family *family, const char *file_name);
/* Whether `name`, which may be NULL, is the shared SONAME or a stock name. */
bool family_has_name(const struct family *family, const char *name);
/* The flavour whose file in the layout `path` is, by device and inode, or NULL. */
const struct flavour *family_find_file(const struct family *family, const char *path);

char *family_flavour_directory(const struct family *family, const struct flavour *flavour);
char *family_flavour_file(const struct family *family, const struct flavour *flavour);
/* The flavour's directory as binaries record it in RUNPATH. */
char *family_runpath_entry(const struct family *family, const struct flavour *flavour);

#endif
