/* Adopting any set of libraries: what their files say about the family they form. */
#ifndef SOFLAV_LAYOUTS_LIBS_H
#define SOFLAV_LAYOUTS_LIBS_H

#include "layouts/layout.h"

/* Adds a flavour and its build to the plan. The first is the default, and gives the family its
 * SONAME, name and version. libs_free releases the builds. */
bool libs_add(struct layout_plan *plan, const char *name, const char *file, struct error *error);
/* Gives a flavour that was added its static library. The plan borrows `file`. */
bool libs_add_archive(struct layout_plan *plan, const char *name, const char *file,
                      struct error *error);
void libs_free(struct layout_plan *plan);

#endif
