/* Writes a goal into the room that an image already has: its spare dynamic entries, and the string
 * bytes that nothing refers to. Nothing moves and nothing grows. */
#ifndef SOFLAV_ELF_EDIT_REWRITE_H
#define SOFLAV_ELF_EDIT_REWRITE_H

#include "elf/edit/goal.h"
#include "elf/edit/image.h"

struct shortfall {
    size_t entries, bytes;
};

/* If `*shortfall` is not all zero afterwards, the goal needs that much more room, and the image is
 * as it was. Fails only on a damaged file. */
bool rewrite_image(struct image *image, const struct goal *goal, struct shortfall *shortfall,
                   struct error *error);

#endif
