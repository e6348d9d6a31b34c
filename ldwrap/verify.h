/* Reading a link's output back. */
#ifndef SOFLAV_LDWRAP_VERIFY_H
#define SOFLAV_LDWRAP_VERIFY_H

#include "elf/dso.h"
#include "ldwrap/plan.h"

/* Fails unless the output records the flavour that the plan chose, and can run where it says.
 * It is opened as `output`, which the caller closes. */
bool verify_output(struct dso *output, const struct plan *plan, const struct family *family,
                   struct error *error);

#endif
