/* Reads a linker's command line as the linkers do: which words are options, which are their
 * values, and which are input files. Everything borrows from the caller's argv. */
#ifndef SOFLAV_LDWRAP_ARGUMENTS_H
#define SOFLAV_LDWRAP_ARGUMENTS_H

#include <stdbool.h>
#include <stddef.h>

enum argument_kind {
    ARG_OTHER,
    ARG_MALFORMED, /* an option that ends the line without its value */
    ARG_FILE,
    ARG_LIBRARY,
    ARG_LIBRARY_PATH,
    ARG_OUTPUT,
    ARG_RPATH,
    ARG_RPATH_OR_SYMBOLS, /* -R: an rpath unless it names a file */
    ARG_OLD_DTAGS,
    ARG_SYSROOT,
    ARG_SHARED,
    ARG_PIE,
    ARG_NO_PIE,
    ARG_RELOCATABLE,
    ARG_QUERY,
    ARG_STATIC,
    ARG_PREFER_STATIC,
    ARG_PREFER_SHARED,
    ARG_PUSH_STATE,
    ARG_POP_STATE,
    ARG_INTERPRETER,
    ARG_NO_INTERPRETER,

    /* The wrapper's own options, which no linker ever sees. */
    ARG_FIRST_OWN,
    ARG_FLAVOUR = ARG_FIRST_OWN,
    ARG_DRY_RUN,
    ARG_FROM_GHC,
    ARG_TRAITS,
    ARG_LIBRARY_ROLE,
    ARG_NO_ORDER,
};

struct argument {
    enum argument_kind kind;
    char *const *words;
    size_t word_count; /* 2 for an option with a separate value */
    const char *value; /* NULL if it has none; an input file's is its name */
};

/* Reads the argument at `words[0]`, in a NULL-terminated vector. */
struct argument argument_read(char *const *words);

/* The directory that a -L names: a leading "=" or "$SYSROOT" stands for `sysroot`, which may be
 * NULL. The caller frees it. */
char *argument_directory(const struct argument *argument, const char *sysroot);

#endif
