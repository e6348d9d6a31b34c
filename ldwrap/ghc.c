#include "ldwrap/ghc.h"

#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "flavours/adopted.h"
#include "flavours/record.h"
#include "ldwrap/ghc_flags.h"
#include "ldwrap/response.h"
#include "ldwrap/speed.h"

/* Cabal ends the id of whatever it may install with a hash: SHA-256 in hexadecimal for its store,
 * and MD5 in base 62 for a package database. `cabal build` ids say "inplace" instead. */
static bool id_is_for_store(const char *id)
{
    const char *hash = strrchr(id, '-');
    return hash && strlen(hash + 1) == 64 && strspn(hash + 1, "0123456789abcdef") == 64;
}

static bool id_is_for_database(const char *id)
{
    AUTO_STRLIST struct strlist parts = {0};
    strlist_add_words(&parts, id, "-+");
    if (strlist_contains(&parts, "inplace"))
        return false;
    for (size_t i = 2; i < parts.count; i++) {
        size_t length = strlen(parts.items[i]);
        if (length >= 19 && length <= 22 && strpbrk(parts.items[i], "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
            return true;
    }
    return false;
}

/* Cabal gives no unit id for an executable or a foreign library, but its macros name it. */
static bool component_is_for_store(const char *cabal_macros)
{
    FILE *file = fopen(cabal_macros, "re");
    if (!file)
        return false;
    AUTO_FREE char *line = NULL;
    size_t size = 0;
    bool for_store = false;
    while (!for_store && getline(&line, &size, file) > 0) {
        const char *value = text_after(line, "#define CURRENT_COMPONENT_ID \"");
        AUTO_FREE char *id = value ? xstrndup(value, strcspn(value, "\"")) : NULL;
        for_store = id && id_is_for_store(id);
    }
    fclose(file);
    return for_store;
}

/* Newer cabal gives a foreign library a unit id too, so the output's name decides. */
static bool makes_package_library(const struct ghc_flags *flags)
{
    return flags->shared && flags->unit_id && flags->output &&
           text_after(lbasename(flags->output), "libHS");
}

/* Stock GHC would reuse what cabal installs under the same id, so that must be what stock makes.
 * An option such as --flavour is part of the store's hash, so no stock build meets its result. */
static bool link_is_ours(const struct ghc_flags *flags)
{
    if (flags->names_flavour)
        return true;
    if (!flags->dynamic || flags->profiled)
        return false;
    if (flags->unit_id && id_is_for_store(flags->unit_id))
        return false;
    if (makes_package_library(flags) && id_is_for_database(flags->unit_id))
        return false;
    return !flags->cabal_macros || !component_is_for_store(flags->cabal_macros);
}

/* -B, unlike -pgml, keeps the linker and link flags that GHC was configured with. GHC records
 * -optl options in an executable, so it relinks when they come, go or change. */
static void add_link_hook(struct strlist *command, const struct family *family,
                          const struct ghc_flags *flags, bool package_library)
{
    strlist_take(command, xasprintf("-optl-B%s/bin/", family->directory));
    strlist_add(command, "-optl-Wl,--soflav-ghc");
    if (package_library) {
        strlist_add(command, "-optl-Wl,--soflav-library");
    } else if (flags->shared && flags->traits) {
        /* An executable's link names its stock runtime, which is right for each -unit too. */
        AUTO_FREE char *traits = traits_name(flags->traits);
        strlist_take(command, xasprintf("-optl-Wl,--soflav-traits=%s", traits));
    }
}

static bool add_compiler(struct strlist *command, const struct family *family, struct error *error)
{
    if (!adopted_check(family, error))
        return false;
    const char *own = family_get(family, ADOPTED_SECTION, "compiler");
    if (!own) {
        strlist_add(command, family_get(family, ADOPTED_SECTION, "program"));
        return true;
    }
    strlist_take(command, path_join(family->directory, own));
    const char *interpreter = family_get(family, ADOPTED_SECTION, "interpreter");
    if (interpreter)
        strlist_take(command, xasprintf("-pgmi%s/%s", family->directory, interpreter));
    adopted_get_list(family, "argument", command);
    return true;
}

/* Each -unit file has flags of its own, but one hook serves them all. */
static bool check_units(const struct ghc_flags *flags, char **argv, struct error *error)
{
    return flags->units < 2 || !flags->shared || flags->traits == ghc_flags_read(argv + 1).traits ||
           fail(error, "shared libraries from several -unit files cannot each choose a flavour; "
                       "give -threaded, -debug and -eventlog outside those files, or link each "
                       "library in a call of its own");
}

static bool add_arguments(struct strlist *command, const struct family *family, char **argv,
                          struct error *error)
{
    struct response response = {0};
    bool read = response_expand(&response, LINKER_BFD, argv, error); /* GHC quotes as gcc does */
    AUTO_STRLIST struct strlist words = response.words;
    if (!read)
        return false;
    char **expanded = words.items;
    struct ghc_flags flags = ghc_flags_read(expanded + 1);
    /* A launch is not meant for the compiler that a build happens to run. */
    if (!flags.interprets && !text_equal(lbasename(*argv), "ghci"))
        unsetenv(ADOPTED_UNCLAIMED);
    bool ours = link_is_ours(&flags);
    if (ours) {
        if (!check_units(&flags, argv, error))
            return false;
        add_link_hook(command, family, &flags, makes_package_library(&flags));
        speed_pass_databases(expanded + 1);
    }

    /* The hook adds the runtime. GHC 9.0's -flink-rts would add a threaded one, asked for or not.
     * A response file may be too long for a command line, so it is contradicted, not rewritten. */
    bool without_link_rts = ours && flags.link_rts && flags.shared && flags.dynamic;
    for (char **argument = (response.used_up ? expanded : argv) + 1; *argument; argument++) {
        if (!without_link_rts || !text_equal(*argument, "-flink-rts"))
            strlist_add(command, *argument);
        if (without_link_rts && **argument == '@')
            strlist_add(command, "-fno-link-rts");
    }
    return true;
}

bool ghc_run(const struct family *family, const char *called_as, char **argv, struct error *error)
{
    AUTO_STRLIST struct strlist command = {0};
    AUTO_FREE char *key = concat("tool.", called_as, NULL);
    const char *tool = family_get(family, ADOPTED_SECTION, key);
    bool interactive = text_equal(called_as, "ghci");
    if (tool) {
        strlist_add(&command, tool);
        if (text_equal(called_as, "runghc") || text_equal(called_as, "runhaskell"))
            strlist_take(&command, xasprintf("-f%s/bin/ghc", family->directory));
        strlist_add_vector(&command, argv + 1);
    } else if (family_get(family, ADOPTED_SECTION, "program") &&
               (interactive || text_equal(called_as, "ghc"))) {
        if (!add_compiler(&command, family, error))
            return false;
        if (interactive)
            strlist_add(&command, "--interactive");
        if (!add_arguments(&command, family, argv, error))
            return false;
    } else {
        return fail(error, "the layout %s has no tool called '%s'; run one of the names in its bin",
                    family->directory, called_as);
    }
    return process_replace(command.items, error);
}
