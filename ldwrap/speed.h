/* The last step of a link: ordering the output's libraries so that it starts sooner. */
#ifndef SOFLAV_LDWRAP_SPEED_H
#define SOFLAV_LDWRAP_SPEED_H

#include "elf/dso.h"
#include "ldwrap/plan.h"

/* For bin/ghc: tells the links that this command line leads to about its package databases. */
void speed_pass_databases(char *const *arguments);

/* Cannot fail: an output that cannot be ordered is right as the linker wrote it. */
void speed_order_output(const struct dso *output, const struct plan *plan,
                        const struct family *family);

#endif
