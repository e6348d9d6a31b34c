/* Whether it can matter when a file's constructors and destructors run. They are told apart by
 * their machine code, so whatever is not recognised counts as mattering. */
#ifndef SOFLAV_ELF_CONSTRUCTORS_H
#define SOFLAV_ELF_CONSTRUCTORS_H

#include "elf/symbols.h"

/* False if the file has only those of the C start files and GHC's registrations, which add to a
 * table in the runtime and read nothing. `dso` must be attached. */
bool constructors_matter(const struct dso *dso, const struct symbols *symbols);

/* Whether the function at an address is one of the C start files', with nothing to do in this
 * file, so that it need not be called. */
bool constructor_is_idle(const struct dso *dso, const struct symbols *symbols, GElf_Addr address);

#endif
