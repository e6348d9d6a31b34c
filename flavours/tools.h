/* Finding the real compiler or linker behind one of the wrapper's names. */
#ifndef SOFLAV_FLAVOURS_TOOLS_H
#define SOFLAV_FLAVOURS_TOOLS_H

#include "base/error.h"

/* Whether a program is in the bin/ of any layout. */
bool tool_is_wrapper(const char *path);

/* The program that $`variable` names, or else the first `name` that is not a wrapper: in the
 * directories of `first` (which may be NULL), then on $PATH. The caller frees it. Also counts this
 * wrapper in the environment, and fails if wrappers keep calling each other. */
char *tool_find(const char *name, const char *variable, const char *first, struct error *error);

#endif
