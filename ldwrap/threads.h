/* Catches, at link time, a program that the loader would refuse for lack of threads. Of the
 * linkers, only GNU ld notices by itself. */
#ifndef SOFLAV_LDWRAP_THREADS_H
#define SOFLAV_LDWRAP_THREADS_H

#include "elf/dso.h"
#include "ldwrap/plan.h"

/* Fails if `output` is a program that is unthreaded and needs a library from the link's line which
 * needs threads. Libraries further down are not read. */
bool threads_verify(const struct dso *output, const struct plan *plan, const struct family *family,
                    struct error *error);

#endif
