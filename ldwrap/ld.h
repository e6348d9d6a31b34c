/* The wrapper as a linker: plan the link, run the real linker, read the output back. */
#ifndef SOFLAV_LDWRAP_LD_H
#define SOFLAV_LDWRAP_LD_H

#include "flavours/family.h"

struct ld_result {
    int status;        /* the linker's wait status */
    char *description; /* from a dry run, for the caller to print and free; otherwise NULL */
};

/* A link that needs nothing from us becomes the real linker, and this does not return. */
bool ld_run(const struct family *family, const char *called_as, char **argv,
            struct ld_result *result, struct error *error);

#endif
