/* The order in which glibc, from 2.35, runs the constructors of a link map. */
#ifndef SOFLAV_ELF_INIT_ORDER_H
#define SOFLAV_ELF_INIT_ORDER_H

#include "elf/loader.h"

/* The objects' indexes, first to be initialised first, but for init_first. The loader relocates in
 * this order too, and runs destructors in its reverse. The caller frees the array. */
size_t *init_order(const struct link_map *map);
/* Whether a library was linked with -z initfirst. */
bool init_asks_first(const struct loaded *object);
/* The library whose constructors run ahead of that order, or NULL. Of those that ask, the loader
 * remembers only the last that it maps. */
const struct loaded *init_first(const struct link_map *map);

#endif
