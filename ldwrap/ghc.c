#include "ldwrap/ghc.h"

bool ghc_run(const struct family *family, const char *called_as, char **argv, struct error *error)
{
    (void)argv;
    return fail(error, "%s has no tool called '%s'", family->directory, called_as);
}
