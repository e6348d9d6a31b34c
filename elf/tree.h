/* The programs and shared libraries in directory trees. A tree owns its lists; a zeroed one is
 * empty. Objects, archives and other files are passed over, but a truncated ELF file is not. */
#ifndef SOFLAV_ELF_TREE_H
#define SOFLAV_ELF_TREE_H

#include "base/strlist.h"
#include "base/table.h"

struct tree {
    struct strlist files;       /* in name order; then those that only a link leads to */
    struct strlist directories; /* those that hold a file called `landmark` */
    struct strlist problems;    /* a message for each place that could not be read */
    struct table seen;          /* by resolved path, as each hard link has an $ORIGIN of its own */
};

/* Adds what no earlier walk has. Below `directory`, a link to a directory is never followed, and a
 * link to a file only if `follow_links`. */
void tree_walk(struct tree *tree, const char *directory, const char *landmark, bool follow_links);
void tree_free(struct tree *tree);

#endif
