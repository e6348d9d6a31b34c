/* The fused object's own start-up code: layouts/helpers/fuse/starter.c, compiled and placed. */
#ifndef SOFLAV_LAYOUTS_FUSE_STARTER_H
#define SOFLAV_LAYOUTS_FUSE_STARTER_H

#include "layouts/fuse/canvas.h"

/* Addresses on the canvas. */
struct starter {
    GElf_Addr unpack, seal, tables;
};

/* `scratch` is a directory for the compiled file. */
bool starter_place(struct starter *starter, struct canvas *canvas, const char *compiler,
                   const char *scratch, struct error *error);

#endif
