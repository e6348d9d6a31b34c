/* What the loader allows one of in each object, joined from every member's: thread-local data,
 * constructors and destructors. Members come in the order in which they are to be initialised. */
#ifndef SOFLAV_LAYOUTS_FUSE_JOINED_H
#define SOFLAV_LAYOUTS_FUSE_JOINED_H

#include "layouts/fuse/canvas.h"
#include "layouts/fuse/parts.h"

/* Sets each member's tls_offset, and returns the header of the section that will hold them all. */
Elf64_Shdr joined_plan_thread_locals(struct part *const *members, size_t count);

/* These add a section to the current segment, once the members are relocated. */
void joined_add_thread_locals(struct canvas *canvas, struct part *const *members, size_t count,
                              Elf64_Shdr section);
/* `first` runs before any member's. Returns the section's index. */
size_t joined_add_constructors(struct canvas *canvas, struct part *const *members, size_t count,
                               GElf_Addr first);
size_t joined_add_destructors(struct canvas *canvas, struct part *const *members, size_t count);

#endif
