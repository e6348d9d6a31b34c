/* The work that the loader does for a link map before the program runs, counted from the files.
 * A `struct startup` owns its array. AUTO_STARTUP frees a zeroed or counted local. */
#ifndef SOFLAV_ELF_STARTUP_H
#define SOFLAV_ELF_STARTUP_H

#include "elf/loader.h"

struct startup_cost {
    size_t relocations;
    size_t lookups;      /* searches for a symbol that its relocations cause */
    size_t walked;       /* objects that those searches look in */
    size_t answered;     /* searches, anyone's, that end at it */
    size_t failed_opens; /* on the way to finding it */
};

struct startup {
    struct startup_cost *objects; /* by place in the map */
    size_t count;                 /* what a dlopen brings is left out */
    struct startup_cost total;
};

#define AUTO_STARTUP __attribute__((cleanup(startup_free)))

/* `binds_now` is LD_BIND_NOW. Fails if a file's symbols or relocations cannot be read. */
bool startup_count(struct startup *startup, const struct link_map *map, bool binds_now,
                   struct error *error);
void startup_free(struct startup *startup);

#endif
