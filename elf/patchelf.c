#include "elf/patchelf.h"

#include "base/alloc.h"
#include "base/process.h"
#include "base/strlist.h"

/* Well under the kernel's limit on one argument. */
enum {
    LONGEST_PLACEHOLDER = 32768
};

/* patchelf has no "--", so a path must not look like an option. */
static char *path_as_operand(const char *path)
{
    return concat(path[0] == '/' ? "" : "./", path, NULL);
}

bool patchelf_make_room(const char *source, const char *target, size_t entries, size_t bytes,
                        struct error *error)
{
    AUTO_STRLIST struct strlist command = {0};
    strlist_add(&command, "patchelf");
    for (size_t i = 0; i < entries || bytes; i++) {
        size_t length = bytes < LONGEST_PLACEHOLDER ? bytes : LONGEST_PLACEHOLDER;
        strlist_add(&command, "--add-needed");
        /* Numbered, because patchelf drops repeated names. */
        strlist_take(&command, xasprintf("room%0*zu", (int)length, i));
        bytes -= length;
    }
    strlist_add(&command, "--output");
    strlist_take(&command, path_as_operand(target));
    strlist_take(&command, path_as_operand(source));
    return process_run(command.items, NULL, error);
}

bool patchelf_blame(struct error *error)
{
    return fail_within(error, "making room in it needs a working patchelf (package patchelf)");
}
