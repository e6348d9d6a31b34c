/* Makes test files from a template, many times faster than a linker. Failure ends the program. */
#ifndef SOFLAV_TESTS_LOADER_STAMP_H
#define SOFLAV_TESTS_LOADER_STAMP_H

#include "base/error.h"
#include "base/strlist.h"

struct stamp {
    const char *soname, *search_path;
    struct strlist needed;
    bool as_rpath;  /* DT_RPATH, not DT_RUNPATH */
    unsigned flags; /* added to DT_FLAGS_1, which the template must have */
};

void stamp_require(bool succeeded, const struct error *error);
/* Makes the directories above `target` too. */
void stamp_write(const char *template, const char *target, const struct stamp *stamp);

#endif
