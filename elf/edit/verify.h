/* The read-back of an edit. It uses the ordinary readers and shares no code with the writers. */
#ifndef SOFLAV_ELF_EDIT_VERIFY_H
#define SOFLAV_ELF_EDIT_VERIFY_H

#include "elf/edit/goal.h"

/* Fails unless the file `target` records the goal and is otherwise the same as `source`. */
bool verify_edit(const struct dso *source, const char *target, const struct goal *goal,
                 struct error *error);

#endif
