/* The names of the members' functions, as a symbol table for debuggers and profilers. It is not
 * loaded, and strip removes it. The caller frees both tables. */
#ifndef SOFLAV_LAYOUTS_FUSE_NAMES_H
#define SOFLAV_LAYOUTS_FUSE_NAMES_H

#include "layouts/fuse/canvas.h"
#include "layouts/fuse/parts.h"

struct names {
    struct bytes symbols, strings;
};

void names_gather(struct names *names, const struct canvas *canvas, struct part *const *members,
                  size_t count);

#endif
