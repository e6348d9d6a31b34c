/* Writing the canvas as an ELF file. */
#ifndef SOFLAV_LAYOUTS_FUSE_WRITE_H
#define SOFLAV_LAYOUTS_FUSE_WRITE_H

#include "layouts/fuse/names.h"

/* The first segment must start at address 0, with room for the ELF and program headers. */
bool write_canvas(struct canvas *canvas, const struct names *names, const char *path,
                  struct error *error);

#endif
