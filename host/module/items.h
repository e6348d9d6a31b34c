/* Descriptor items that outlive the runtime's visit. The list owns their text. */
#ifndef SOFLAV_HOST_MODULE_ITEMS_H
#define SOFLAV_HOST_MODULE_ITEMS_H

#include <hsrts.h>

#include "base/error.h"
#include "base/strlist.h"

struct items {
    hsrts_item *at;
    size_t count;
    struct strlist text;
};

#define AUTO_ITEMS __attribute__((cleanup(items_free)))

/* A file's descriptor, the module first. None of the file runs. */
bool items_of_file(struct items *items, const char *file, struct error *error);
/* What is loaded now, in load order. */
void items_of_process(struct items *items);
void items_free(struct items *items);

/* A spelling of `file` that the runtime will not look for on the load path. The caller frees it. */
char *items_file_name(const char *file);

#endif
