/* Noticing that a family is for another machine or C library than the one soflav runs on. */
#ifndef SOFLAV_LAYOUTS_CROSS_H
#define SOFLAV_LAYOUTS_CROSS_H

#include "layouts/layout.h"

/* If it is, records the plan's compiler as the layout's own. Fails if that compiler builds for
 * something else. Scratch files come and go beside `target`. */
bool cross_record(const struct layout_plan *plan, const char *target, struct error *error);

#endif
