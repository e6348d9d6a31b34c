/* The order in which glibc, from 2.35, runs the constructors of a link map. */
#ifndef SOFLAV_ELF_INIT_ORDER_H
#define SOFLAV_ELF_INIT_ORDER_H

#include "elf/loader.h"

/* The objects' indexes, first to be initialised first. The caller frees the array. */
size_t *init_order(const struct link_map *map);

#endif
