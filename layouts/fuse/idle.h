/* The constructors and destructors that the C runtime's start files put in every library, and that
 * do nothing in most. Calling them costs a page fault each, so they are recognised by their code.
 * Anything not recognised exactly is called. */
#ifndef SOFLAV_LAYOUTS_FUSE_IDLE_H
#define SOFLAV_LAYOUTS_FUSE_IDLE_H

#include "elf/symbols.h"
#include "layouts/fuse/canvas.h"

/* `function` is on the canvas, and `symbols` are those of the member that it came from. */
bool idle_function(const struct canvas *canvas, GElf_Addr function, const struct symbols *symbols);

#endif
