/* The small libraries and objects that a layout needs, built from C text. They hold no time, path
 * or symbol table, ask for no executable stack, and record only the NEEDED and RUNPATH entries
 * they are given or use. The caller owns everything. */
#ifndef SOFLAV_LAYOUTS_HELPER_H
#define SOFLAV_LAYOUTS_HELPER_H

#include "layouts/layout.h"

/* Declares `name` as the text of a file, which the assembler reads from the top of the tree. */
#define EMBED_TEXT(name, file)                                                                     \
    __asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name                    \
            ": .incbin \"" file "\"\n.byte 0\n.popsection");                                       \
    extern const char(name)[]

struct helper {
    const char *name;           /* the file's name, and its SONAME */
    const char *source;         /* C; the C library is linked only if this uses it */
    const char *needed;         /* a SONAME to depend on, or NULL */
    const char *runpath;        /* or NULL */
    const char *version_script; /* its text, or NULL */
};

/* Adds a line of C that defines a macro as a string, which may hold any bytes. */
void helper_define(struct strlist *source, const char *name, const char *text);
/* Builds DIRECTORY/NAME, a new file, with the plan's compiler. */
bool helper_build_library(const struct layout_plan *plan, const struct helper *helper,
                          const char *directory, struct error *error);
/* Builds `path`, a new position-independent object file. */
bool helper_build_object(const struct layout_plan *plan, const char *source, const char *path,
                         struct error *error);

#endif
