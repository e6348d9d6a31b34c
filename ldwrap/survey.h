/* One pass over a linker's arguments that gathers the facts a plan is made from. The survey
 * borrows from the arguments and the family. */
#ifndef SOFLAV_LDWRAP_SURVEY_H
#define SOFLAV_LDWRAP_SURVEY_H

#include "flavours/family.h"
#include "ldwrap/arguments.h"
#include "ldwrap/linker.h"

/* All that planning may know of the world besides the arguments. */
struct link_context {
    const struct family *family;
    const char *ld_run_path; /* NULL if unset, or if the linker ignores it */
    bool (*is_file)(const char *path);
    const struct flavour *(*flavour_of_file)(const struct family *family, const char *path);
    const char *linker;
    enum linker (*identify_linker)(const char *linker);
};

/* What an argument is to the family. */
enum mention {
    MENTION_NONE,
    MENTION_RUNTIME,         /* the shared runtime, under any of its names */
    MENTION_ARCHIVE,         /* the static runtime */
    MENTION_CLIENT,          /* a library that uses the runtime without naming it */
    MENTION_STOCK_DIRECTORY, /* an rpath through which a stock build could stand in silently */
};

struct surveyed {
    struct argument argument;
    enum mention mention;
};

struct survey {
    struct surveyed *items; /* the caller frees this */
    size_t count;
    size_t insertion; /* the item before which the runtime belongs */

    const char *output;
    const char *sysroot; /* or NULL */
    const char *flavour; /* the last --flavour */
    const char *traits;  /* --soflav-traits */
    const char *archive; /* the word that names the static runtime */
    const char *stray;   /* a file with the runtime's name that is none of the flavours */
    bool names_runtime, names_client;

    /* Choices that the line makes without --flavour. */
    const struct flavour *by_file, *by_other_file, *by_rpath;
    const struct flavour *by_search_path; /* -L or LD_RUN_PATH, which unrelated links share */
    unsigned stock_traits;

    bool shared, relocatable, is_static, query, malformed, has_rpath;
    bool dry_run, from_ghc, library_role, no_order, has_own_options;
};

/* `words` is the line without the program's name and with response files expanded. */
struct survey survey_take(char *const *words, const struct link_context *context);

#endif
