/* Changes to a finished file's dynamic section. The caller says what the file should record;
 * nothing here keeps or frees any of it. */
#ifndef SOFLAV_ELF_EDIT_H
#define SOFLAV_ELF_EDIT_H

#include "base/error.h"
#include "base/strlist.h"

/* A field left zero leaves that part of the file as it is. */
struct edit {
    const char *soname;
    const struct strlist *needed;  /* the whole new list, in order */
    const struct strlist *renamed; /* OLD, NEW, OLD, NEW...: the version table follows these,
                                    * and so does NEEDED if `needed` is NULL */
    const char *runpath;           /* replaces DT_RUNPATH and DT_RPATH; "" removes both */
    const char *weakened;          /* an import that need no longer be found, if the file has it */
    bool no_delete;                /* sets DF_1_NODELETE */
    bool no_executable_stack;
};

/* Writes `source` with the edit to `target`, a new file in a place nobody reads yet, and reads it
 * back: everything that was not asked for must be unchanged. The mode is kept, `source` is never
 * written, and the result survives strip. If it fails, it leaves no `target` of its own. */
bool edit_copy(const char *source, const char *target, const struct edit *edit,
               struct error *error);

#endif
