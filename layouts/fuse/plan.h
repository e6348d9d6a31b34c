/* Planning: which candidates can be fused without changing what any program does. */
#ifndef SOFLAV_LAYOUTS_FUSE_PLAN_H
#define SOFLAV_LAYOUTS_FUSE_PLAN_H

#include "layouts/fuse/parts.h"

/* Binds every symbol that a relocation uses, and keeps out each candidate that is not safe. */
bool plan_members(struct parts *parts, struct error *error);

#endif
