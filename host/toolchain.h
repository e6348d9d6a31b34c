/* What the programs here must know in order to compile a module. */
#ifndef SOFLAV_HOST_TOOLCHAIN_H
#define SOFLAV_HOST_TOOLCHAIN_H

#include "base/strlist.h"

/* The directory of the runtime's headers. The caller frees it. */
char *toolchain_headers(void);
/* Whether a compiler's command runs tcc, perhaps through a link such as cc. */
bool toolchain_is_tcc(const struct strlist *command);

#endif
