/* Makes room without patchelf. The tables that must grow move to one new segment at the end of the
 * file, which replaces any segment that earlier edits made. Code and data never move.
 *
 * Two habits of GNU strip shape this: it puts the program headers straight after the ELF header,
 * and it gives a segment that has no sections an offset that the loader rejects. */
#ifndef SOFLAV_ELF_EDIT_ROOM_H
#define SOFLAV_ELF_EDIT_ROOM_H

#include "elf/edit/rewrite.h"

enum {
    ROOM_SMALLEST_PAGE = 4096
};

/* Whether the file has section headers, and no segment but the first holds only tables. */
bool room_is_as_linked(const struct image *image);
/* Whether an earlier edit left a segment with no sections. room_make removes those. */
bool room_has_empty_segment(const struct image *image);

/* Adds `room` to the string table and the dynamic section. Afterwards the image's dso is out of
 * date: the image is good only for image_store. */
bool room_make(struct image *image, struct shortfall room, struct error *error);

#endif
