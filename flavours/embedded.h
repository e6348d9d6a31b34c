/* Telling whether a file has a family's runtime linked into it. Nothing needs freeing. */
#ifndef SOFLAV_FLAVOURS_EMBEDDED_H
#define SOFLAV_FLAVOURS_EMBEDDED_H

#include "elf/dso.h"
#include "flavours/family.h"

/* A setting that an adopter may add with family_set: text that is in the constant data of the
 * runtime, so also of any program with the runtime linked statically, stripped or not, and of no
 * other program. `soflav run` refuses a program that holds it. layout_write checks that every
 * build does. */
#define LAYOUT_FINGERPRINT_SECTION "run"
#define LAYOUT_FINGERPRINT_KEY "fingerprint"

/* The dso must be attached. The whole file may be read. */
bool embedded_runtime(const struct family *family, const struct dso *dso);

#endif
