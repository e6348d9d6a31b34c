/* What a file or directory has besides its contents. */
#ifndef SOFLAV_BASE_ATTRIBUTES_H
#define SOFLAV_BASE_ATTRIBUTES_H

#include "base/error.h"

/* Gives `target` the owner, mode and extended attributes of `source`, which it will replace. */
bool attributes_copy(const char *source, const char *target, struct error *error);

#endif
