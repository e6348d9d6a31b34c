/* Signs that a file holds a family's runtime. The dso must be attached; nothing needs freeing. */
#ifndef SOFLAV_ELF_EVIDENCE_H
#define SOFLAV_ELF_EVIDENCE_H

#include "elf/dso.h"

bool evidence_exports(const struct dso *dso, const char *symbol);
/* Whether the file defines the symbol for other files or, if not stripped, for itself. */
bool evidence_defines(const struct dso *dso, const char *symbol);
/* Whether `text` is in a read-only loadable segment. */
bool evidence_holds_text(const struct dso *dso, const char *text);

#endif
