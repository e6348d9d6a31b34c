/* The only place that runs patchelf. It is trusted with one thing, in one operation: giving a file
 * a new segment with a larger dynamic section and string table. */
#ifndef SOFLAV_ELF_PATCHELF_H
#define SOFLAV_ELF_PATCHELF_H

#include "base/error.h"

/* Writes `source` to `target` with at least `entries` more dynamic entries, which name at least
 * `bytes` more bytes of strings. They are DT_NEEDED placeholders that the caller must remove. */
bool patchelf_make_room(const char *source, const char *target, size_t entries, size_t bytes,
                        struct error *error);
/* Says what to install, before the error of a run that failed or whose output is wrong. False. */
bool patchelf_blame(struct error *error);

#endif
