/* One .eh_frame and one search table for all the members. The C++ runtime reads one table an
 * object, and debuggers one section, so each record is copied and its distances are adjusted. */
#ifndef SOFLAV_LAYOUTS_FUSE_UNWIND_H
#define SOFLAV_LAYOUTS_FUSE_UNWIND_H

#include "layouts/fuse/canvas.h"
#include "layouts/fuse/parts.h"

/* Fails, with the reason, if the file's records could not be moved. */
bool unwind_check(const struct dso *dso, struct error *error);
/* Adds both sections, for members that passed the check, to the canvas's current segment. */
void unwind_add(struct canvas *canvas, struct part *const *members, size_t count);

#endif
