/* A layout's pkgconfig/ directory: the .pc files, from the templates in the source tree's
 * pkgconfig/, and the anchor objects that they name. Also the CMake package in cmake/. */
#ifndef SOFLAV_LAYOUTS_PKGCONFIG_H
#define SOFLAV_LAYOUTS_PKGCONFIG_H

#include "layouts/threads.h"

/* Fails if the family's directory or names cannot be written in a .pc file. */
bool pkgconfig_check(const struct family *family, struct error *error);
/* Writes ROOT/pkgconfig and ROOT/cmake. The paths inside are those of the family's directory. */
bool pkgconfig_write(const struct layout_plan *plan, const struct threads *threads,
                     const char *root, struct error *error);

#endif
