/* A faster start for a program or a foreign library: its NEEDED entries in the order that ends
 * symbol look-ups early. The order changes nothing else: in every flavour each symbol binds where
 * it did, and constructors that could tell run as they did. docs/startup.md has the rules. */
#ifndef SOFLAV_FLAVOURS_ORDER_H
#define SOFLAV_FLAVOURS_ORDER_H

#include "elf/loader.h"
#include "flavours/family.h"

/* In a layout: the directories of links that ordering makes. */
#define ORDER_MERGED ".merged"

/* Fills the empty `needed` with a permutation of the NEEDED list of the map's first object, for
 * edit_copy. Returns false, with `needed` still empty, if the list is best left alone: nothing can
 * be gained safely, or a file of the map is missing or unreadable. The family's other flavours are
 * read from its directory. Objects that move are found as before only if one directory answers
 * each name, which the caller checks by loading the edited file. */
bool order_needed(const struct link_map *map, const struct family *family, struct strlist *needed);

struct order_request {
    const struct family *family;
    struct loader *loader; /* finds the dependencies */
    const char *databases; /* more of GHC's package databases, colon-separated; may be NULL */
    bool keep_runpath;
};

/* Orders a finished file's NEEDED entries and the package directories in its RUNPATH, and replaces
 * it in one step if it then loads the same files. On failure it is untouched. */
bool order_file(const struct order_request *request, const char *path, bool *changed,
                struct error *error);

#endif
